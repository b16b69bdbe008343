// SPDX-License-Identifier: MIT
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongConsumer;

/** As latency.c. CPU time and wake-ups leave out the JVM's own threads. */
final class Latency {
	private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

	static void wake(Case run) throws Exception {
		Pool pool = Pool.open(run.number("workers"), Pool.UNBOUNDED);
		long[] samples = run.samples(run.number("workers") < 1000 ? 450 : 150);

		for (int i = 0; i < samples.length; i++) {
			Runner.nap(Case.DOZE);
			long start = System.nanoTime();
			pool.send(pool.signal, i, 1);
			samples[i] = pool.signalled.await("a task to start") - start;
		}
		pool.close();
		run.report("start_ns", samples);
	}

	@SuppressWarnings("deprecation") // Java 17 has no threadId().
	private static long cpuOfWorkers(Pool pool) {
		return pool.workers.stream().mapToLong(w -> THREADS.getThreadCpuTime(w.getId())).sum();
	}

	private static long submitOnSchedule(Pool pool, long[] samples, long period) throws IOException {
		LongConsumer recordDelay = i -> samples[(int) i] = System.nanoTime() - samples[(int) i];
		Path slack = Runner.procDirectory().resolve("timerslack_ns");
		long cpu = 0;

		Files.writeString(slack, "1");
		long due = System.nanoTime() + Case.DOZE;
		for (int sent = 0; sent < samples.length;) {
			Runner.sleepUntil(due);
			long woke = System.nanoTime();
			cpu -= THREADS.getCurrentThreadCpuTime();
			for (; due <= woke && sent < samples.length; due += period) {
				samples[sent] = due;
				pool.send(recordDelay, sent++, 1);
			}
			cpu += THREADS.getCurrentThreadCpuTime();
		}
		Files.writeString(slack, "0");
		return cpu;
	}

	static void arrival(Case run) throws Exception {
		int rate = run.number("per_s");
		Pool pool = Pool.open(run.number("workers"), Pool.UNBOUNDED);
		long[] samples = run.samples(rate < 100000 ? rate / 5 : rate / 10);

		Runner.nap(Case.DOZE);
		long cpu = -cpuOfWorkers(pool) + submitOnSchedule(pool, samples, Case.SEC / rate);
		pool.settle();
		cpu += cpuOfWorkers(pool);
		pool.close();
		run.report("cpu_ns", (double) cpu / samples.length);
		run.report("start_ns", samples);
	}

	private static long switchesOf(Queue<Path> workers) throws IOException {
		long total = 0;

		for (Path worker : workers)
			total += Long.parseLong(Runner.statusField(worker, "voluntary_ctxt_switches:"))
				+ Long.parseLong(Runner.statusField(worker, "nonvoluntary_ctxt_switches:"));
		return total;
	}

	static void idle(Case run) throws Exception {
		Pool pool = Pool.open(run.number("workers"), Pool.UNBOUNDED);
		long span = run.scaled(100 * Case.MS);
		Queue<Path> workers = new ConcurrentLinkedQueue<>();

		pool.send(index -> {
			Runner.unchecked(() -> workers.add(Runner.procDirectory()));
			pool.hold.accept(index);
		}, 0, run.number("workers"));
		for (int i = 0; i < run.number("workers"); i++)
			pool.held.await("a worker to take a task");
		pool.release(run.number("workers"));
		pool.settle();

		Runner.nap(30 * Case.DOZE);
		long before = switchesOf(workers);
		Runner.nap(span);
		run.report("wakeups_per_s", (switchesOf(workers) - before) * 1e9 / span);
		pool.close();
	}
}
