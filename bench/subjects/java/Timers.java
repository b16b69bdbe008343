// SPDX-License-Identifier: MIT
import java.util.concurrent.Future;

/** As timers.c, on a ScheduledThreadPoolExecutor. */
final class Timers {
	private final Pool pool;
	private final int pending;
	private final Future<?>[] slots;
	private int oldest;
	private long random;

	private Timers(Pool pool, int pending) {
		this.pool = pool;
		this.pending = pending;
		slots = new Future<?>[pending + 1];
	}

	private void arm(int slot) {
		random = random * 6364136223846793005L + 1;
		slots[slot] = pool.scheduleNeverRun(random >>> 24 | 1L << 40);
	}

	private void cancel(int slot) {
		if (!slots[slot].cancel(false))
			throw new IllegalStateException("a pending timer could not be cancelled");
	}

	private double cancelNewest(long pairs) {
		long start = System.nanoTime();

		for (long i = 0; i < pairs; i++) {
			arm(pending);
			cancel(pending);
		}
		return (double) (System.nanoTime() - start) / pairs;
	}

	private double cancelOldest(long pairs) {
		long start = System.nanoTime();

		for (long i = 0; i < pairs; i++) {
			cancel(oldest);
			arm(oldest);
			if (++oldest == pending)
				oldest = 0;
		}
		return (double) (System.nanoTime() - start) / pairs;
	}

	static void cancel(Case run) throws Exception {
		Timers set = new Timers(Pool.openScheduled(run.number("workers")), run.number("pending"));
		long pairs = run.scaled(50000);

		for (int slot = 0; slot < set.pending; slot++)
			set.arm(slot);
		// Or a collection that moves all of them might fall among the pairs that are timed.
		System.gc();

		set.cancelNewest(pairs / 10 + 1);
		run.report("newest_ns", set.cancelNewest(pairs));
		set.cancelOldest(pairs / 10 + 1);
		run.report("oldest_ns", set.cancelOldest(pairs));

		for (int slot = 0; slot < set.pending; slot++)
			set.cancel(slot);
		set.pool.close();
	}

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
