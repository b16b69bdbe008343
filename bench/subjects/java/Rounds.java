// SPDX-License-Identifier: MIT
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;

/** As rounds.c, on a ForkJoinPool in its default mode, which is the one for tasks that are joined. */
record Rounds(ToLongFunction<ForkJoinPool> round, long expected, int callers) {
	/** The workloads that the compiler has had its time with. */
	private static final Set<String> WARM = new HashSet<>();

	private long repeat(ForkJoinPool pool, long deadline) {
		long count = 0;

		do {
			if (round.applyAsLong(pool) != expected)
				throw new IllegalStateException("the result of a round is wrong");
			count++;
		} while (System.nanoTime() < deadline);
		return count;
	}

	private double rateOver(ForkJoinPool pool, long span) throws InterruptedException {
		List<Runner> others = new ArrayList<>();
		AtomicLong count = new AtomicLong();
		long start = System.nanoTime();

		for (int i = 1; i < callers; i++)
			others.add(Runner.launch(() -> count.addAndGet(repeat(pool, start + span))));
		count.addAndGet(repeat(pool, start + span));
		for (Runner other : others)
			other.join();
		return 1e9 * count.get() / (System.nanoTime() - start);
	}

	double perSecond(Case run) throws Exception {
		ForkJoinPool pool = new ForkJoinPool(Cpus.allowed().size());

		rateOver(pool, run.scaled(WARM.add(run.workload) ? 3 * Case.SEC : 30 * Case.MS));
		double rate = rateOver(pool, run.scaled(120 * Case.MS));

		pool.shutdown();
		if (!pool.awaitTermination(Case.WATCHDOG, TimeUnit.NANOSECONDS))
			throw new IllegalStateException("gave up waiting for the pool to end");
		return rate;
	}
}
