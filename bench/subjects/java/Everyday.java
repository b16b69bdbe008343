// SPDX-License-Identifier: MIT
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.RecursiveAction;
import java.util.function.ToLongFunction;

/** As everyday.c. */
@SuppressWarnings("serial")
final class Everyday {
	/** The pool would wrap a lambda in a second object. */
	private static final class Closure extends RecursiveAction {
		private final long[] sums;
		private final long seed;
		private final int index;

		Closure(long[] sums, long seed, int index) {
			this.sums = sums;
			this.seed = seed;
			this.index = index;
		}

		@Override
		protected void compute() {
			sums[index] += Work.of(seed + index);
		}
	}

	private static final class Subtree extends RecursiveAction {
		private final long node;
		private final int levels;
		private long sum;

		Subtree(long node, int levels) {
			this.node = node;
			this.levels = levels;
		}

		@Override
		protected void compute() {
			sum = Work.of(node);
			if (levels > 1) {
				Subtree left = new Subtree(2 * node, levels - 1);
				Subtree right = new Subtree(2 * node + 1, levels - 1);

				invokeAll(left, right);
				sum += left.sum + right.sum;
			}
		}
	}

	/** The newest is joined first, as the manual of ForkJoinTask advises. */
	private static long post(ForkJoinPool pool, int count) {
		Closure[] tasks = new Closure[count];
		long[] sums = new long[count];
		long total = 0;

		for (int i = 0; i < count; i++) {
			tasks[i] = new Closure(sums, 1, i);
			pool.execute(tasks[i]);
		}
		for (int i = count - 1; i >= 0; i--)
			tasks[i].join();
		for (long sum : sums)
			total += sum;
		return total;
	}

	private static long submit(ForkJoinPool pool, int count) {
		List<ForkJoinTask<Long>> futures = new ArrayList<>(count);
		long sum = 0;

		for (int i = 1; i <= count; i++) {
			long seed = i;

			futures.add(pool.submit(() -> Work.of(seed)));
		}
		for (ForkJoinTask<Long> future : futures)
			sum += future.join();
		return sum;
	}

	private static void timeTasks(Case run, ToLongFunction<ForkJoinPool> round, long tasks)
			throws Exception {
		long sum = 0;

		for (long seed = 1; seed <= tasks; seed++)
			sum += Work.of(seed);
		run.report("tasks_per_s", tasks * new Rounds(round, sum, run.number("callers", 1)).perSecond(run));
	}

	/** Also the fan-out, which only has more callers. */
	static void closures(Case run) throws Exception {
		int tasks = run.number("tasks");

		timeTasks(run, pool -> post(pool, tasks), tasks);
	}

	static void futures(Case run) throws Exception {
		int tasks = run.number("tasks");

		timeTasks(run, pool -> submit(pool, tasks), tasks);
	}

	static void tree(Case run) throws Exception {
		int levels = run.number("levels");

		timeTasks(run, pool -> {
			Subtree root = new Subtree(1, levels);

			pool.invoke(root);
			return root.sum;
		}, (1L << levels) - 1);
	}
}
