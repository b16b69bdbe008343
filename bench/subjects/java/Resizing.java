// SPDX-License-Identifier: MIT
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;

/** As resize.c. */
final class Resizing {
	private static final int WORKERS = 2, LOAD_BURST = 256;

	/** Keeps 10 us tasks queued, and returns what stops that. */
	private static Runner.Action startLoad(Pool pool) {
		LongConsumer body = Pool.lasting(10 * Case.US);
		AtomicBoolean stop = new AtomicBoolean();
		Runner sender = pool.launchSender(() -> {
			for (long sent = 0; !stop.get(); Runner.nap(500 * Case.US))
				for (; pool.pending() < LOAD_BURST && !stop.get(); sent += LOAD_BURST)
					pool.send(body, sent, LOAD_BURST);
		});

		return () -> {
			stop.set(true);
			sender.join();
		};
	}

	/** Queues tasks behind held workers, and returns what releases those. */
	private static Runner.Action startBacklog(Pool pool, int backlog) throws InterruptedException {
		if (backlog > 0) {
			pool.hold(WORKERS);
			pool.send(pool.hold, WORKERS, 1);
			pool.send(null, 0, backlog - 1);
		}
		return () -> pool.release(WORKERS + 1);
	}

	private static long timeCall(Pool pool, int threads) {
		Runner.nap(100 * Case.US);
		long start = System.nanoTime();
		pool.setThreads(threads);
		return System.nanoTime() - start;
	}

	static void call(Case run) throws Exception {
		if (run.cannotResize())
			return;

		Pool pool = Pool.open(WORKERS, Pool.UNBOUNDED);
		Runner.Action finish = run.has("pool", "loaded") ? startLoad(pool)
			: startBacklog(pool, run.number("backlog"));
		long[] up = run.samples(200), down = run.samples(200);
		long deadline = System.nanoTime() + run.scaled(150 * Case.MS) + Case.DOZE;
		int count = 0;

		Runner.nap(Case.DOZE);
		do {
			up[count] = timeCall(pool, WORKERS + 1);
			down[count] = timeCall(pool, WORKERS);
		} while (++count < up.length && System.nanoTime() < deadline);
		finish.run();
		pool.close();
		run.report("up_ns", Arrays.copyOf(up, count));
		run.report("down_ns", Arrays.copyOf(down, count));
	}

	private static long timeNewWorker(Pool pool, boolean loaded) throws InterruptedException {
		if (!loaded)
			pool.hold(1);
		Runner.nap(Case.DOZE);
		pool.arrived.clear();
		long start = System.nanoTime();
		pool.setThreads(2);
		pool.send(null, 0, 1);
		long took = pool.arrived.await("a new worker") - start;
		if (!loaded) {
			pool.release(1);
			pool.settle();
		}
		return took;
	}

	private static long timeSurplusWorker(Pool pool) throws InterruptedException {
		Runner.nap(Case.DOZE);
		pool.left.clear();
		long start = System.nanoTime();
		pool.setThreads(1);
		return pool.left.await("a surplus worker to exit") - start;
	}

	static void threads(Case run) throws Exception {
		boolean loaded = run.has("pool", "loaded");
		Pool pool = Pool.open(1, Pool.UNBOUNDED);
		Runner.Action finish = loaded ? startLoad(pool) : pool::settle;
		long[] started = run.samples(50), gone = run.samples(50);

		for (int i = 0; i < started.length; i++) {
			started[i] = timeNewWorker(pool, loaded);
			gone[i] = timeSurplusWorker(pool);
		}
		finish.run();
		pool.close();
		run.report("started_ns", started);
		run.report("gone_ns", gone);
	}
}
