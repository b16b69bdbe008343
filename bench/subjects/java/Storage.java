// SPDX-License-Identifier: MIT
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.util.Arrays;
import java.util.Objects;

/** As storage.c, with live heap in place of resident memory. */
final class Storage {
	private static long liveBytes() {
		System.gc();
		return ManagementFactory.getMemoryPoolMXBeans().stream()
			.map(MemoryPoolMXBean::getCollectionUsage).filter(Objects::nonNull)
			.mapToLong(usage -> usage.getUsed()).sum();
	}

	static void unused(Case run) {
		Pool[] pools = new Pool[64];
		long live = liveBytes();

		Arrays.setAll(pools, i -> new Pool(4, 4, 0, run.number("capacity")));
		run.report("resident_bytes", (double) (liveBytes() - live) / pools.length);
		for (Pool pool : pools)
			pool.executor.shutdown();
	}

	private static Pool openStuck() throws InterruptedException {
		Pool pool = Pool.open(1, Pool.UNBOUNDED);

		pool.hold(1);
		return pool;
	}

	static void backlog(Case run) throws Exception {
		int tasks = run.number("tasks");
		Pool pool = openStuck();
		long live = liveBytes(), start = System.nanoTime();

		pool.send(null, 0, tasks - 1);
		pool.send(pool.signal, tasks, 1);
		run.report("submit_ns", (double) (System.nanoTime() - start) / tasks);
		run.report("task_bytes", (double) (liveBytes() - live) / tasks);

		start = System.nanoTime();
		pool.release(1);
		pool.signalled.await("the last task of the backlog");
		pool.settle();
		run.report("drain_ns", (double) (System.nanoTime() - start) / tasks);
		pool.close();
	}

	static void growStall(Case run) throws Exception {
		long[] samples = new long[run.number("tasks")];
		Pool pool = openStuck();

		for (int i = 0; i < samples.length; i++) {
			long start = System.nanoTime();

			pool.send(null, i, 1);
			samples[i] = System.nanoTime() - start;
		}
		pool.release(1);
		pool.close();
		run.report("submit_ns", samples);
	}
}
