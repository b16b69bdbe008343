// SPDX-License-Identifier: MIT

/** As timers.c, on a ScheduledThreadPoolExecutor. */
final class Timers {
	private static long lateness(Pool pool, long delay, long index) throws InterruptedException {
		long due = System.nanoTime() + delay;

		pool.schedule(pool.signal, index, delay);
		long started = pool.signalled.await("a timer to fire");
		if (started < due)
			throw new IllegalStateException("a timer fired " + (due - started) + " ns early");
		return started - due;
	}

	static void late(Case run) throws Exception {
		Pool pool = Pool.openScheduled(run.number("workers"));
		long delay = run.number("delay_us") * Case.US;
		long[] samples = run.samples(200);

		lateness(pool, delay, samples.length);
		for (int i = 0; i < samples.length; i++)
			samples[i] = lateness(pool, delay, i);
		pool.close();
		run.report("late_ns", samples);
	}
}
