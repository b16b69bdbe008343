// SPDX-License-Identifier: MIT
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/** As batch.c, throughput.c and the churn of resizing.c. */
final class Throughput {
	private static final long BATCH_TIME = 60 * Case.MS;

	private interface Batch {
		long run(long tasks) throws Exception;
	}

	private static long produce(Pool pool, int producers, LongConsumer body, long tasks)
			throws InterruptedException {
		AtomicLong start = new AtomicLong(Long.MAX_VALUE);
		Phaser ready = new Phaser(producers);
		List<Runner> senders = new ArrayList<>();

		for (int i = 0; i < producers; i++) {
			long first = tasks * i / producers, end = tasks * (i + 1) / producers;

			senders.add(pool.launchSender(() -> {
				ready.arriveAndAwaitAdvance();
				start.accumulateAndGet(System.nanoTime(), Math::min);
				pool.send(body, first, end - first);
			}));
		}
		for (Runner sender : senders)
			sender.join();
		pool.send(pool.signal, tasks, 1);
		pool.signalled.await("the last task of the batch");
		pool.settle();
		return System.nanoTime() - start.get();
	}

	private static Batch producers(Case run, Pool pool) {
		LongConsumer body = Pool.lasting(run.number("task_ns", 0));

		return tasks -> produce(pool, run.number("producers"), body, tasks);
	}

	private static long calibrate(Case run, Batch batch, long least) throws Exception {
		long wanted = run.scaled(BATCH_TIME), before = 0, tasks = least, took;

		while ((took = batch.run(tasks)) < wanted / 4 || before < wanted / 8) {
			before = took;
			tasks *= 2;
		}
		return took < wanted ? tasks * wanted / took + 1 : tasks;
	}

	private static void measure(Case run, Batch batch, long least) throws Exception {
		long tasks = calibrate(run, batch, least), took;

		while ((took = batch.run(tasks)) < run.scaled(BATCH_TIME) / 2)
			tasks *= 2;
		run.report("tasks_per_s", tasks * 1e9 / took);
		run.report("tasks", tasks);
	}

	static void throughput(Case run) throws Exception {
		if (run.cannot(Pool.FORK_JOIN && run.number("capacity", 0) != 0, "no bounded queue"))
			return;

		Pool pool = Pool.open(run.number("workers"), run.number("capacity", Pool.UNBOUNDED));

		measure(run, producers(run, pool), run.number("producers") + run.number("workers"));
		pool.close();
	}

	private static Runner keepResizing(Case run, Pool pool, AtomicBoolean stop) {
		return Runner.launch(() -> {
			long start = System.nanoTime(), calls = 0;

			while (!stop.get()) {
				pool.setThreads(run.number("workers") + (int) (++calls % 2));
				Runner.sleepUntil(start + calls * Case.MS);
			}
			run.report("resizes_per_s", calls * 1e9 / (System.nanoTime() - start));
		});
	}

	static void churn(Case run) throws Exception {
		if (run.cannotResize())
			return;

		Pool pool = Pool.open(run.number("workers"), run.number("capacity", Pool.UNBOUNDED));
		Batch batch = producers(run, pool);
		AtomicBoolean stop = new AtomicBoolean();
		long tasks = calibrate(run, batch, run.number("producers"));

		batch.run(tasks);
		long calm = batch.run(tasks);
		Runner resizer = keepResizing(run, pool, stop);
		long churned = batch.run(tasks) + batch.run(tasks);

		stop.set(true);
		resizer.join();
		pool.setThreads(run.number("workers"));
		calm += batch.run(tasks);
		pool.close();
		run.report("steady_per_s", 2e9 * tasks / calm);
		run.report("tasks_per_s", 2e9 * tasks / churned);
		run.report("kept_ratio", (double) calm / churned);
	}
}
