// SPDX-License-Identifier: MIT
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** A semaphore that remembers when it was last posted, as in thread.h. */
final class Event {
	private final Semaphore posts = new Semaphore(0);
	private volatile long time;

	void post() {
		time = System.nanoTime();
		posts.release();
	}

	long await(String what) throws InterruptedException {
		if (!posts.tryAcquire(Case.WATCHDOG, TimeUnit.NANOSECONDS))
			throw new IllegalStateException("gave up waiting for " + what);
		return time;
	}

	void clear() {
		posts.drainPermits();
	}
}
