// SPDX-License-Identifier: MIT
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RecursiveAction;

/** As tree.c, on a ForkJoinPool in its default mode, which is the one for tasks that are joined. */
final class Tree extends RecursiveAction {
	private static final long serialVersionUID = 1;

	/** Whether the compiler has had its time with this class. */
	private static boolean warm;

	private final long node;
	private final int levels;
	private long sum;

	private Tree(long node, int levels) {
		this.node = node;
		this.levels = levels;
	}

	private static long work(long node) {
		for (int i = 0; i < 64; i++)
			node = (node ^ node >>> 29) * 0x5851f42d4c957f2dL;
		return node;
	}

	@Override
	protected void compute() {
		sum = work(node);
		if (levels > 1) {
			Tree left = new Tree(2 * node, levels - 1), right = new Tree(2 * node + 1, levels - 1);

			invokeAll(left, right);
			sum += left.sum + right.sum;
		}
	}

	private static double treesPerSecond(ForkJoinPool pool, int levels, long sum, long span) {
		long start = System.nanoTime(), trees = 0, took;

		do {
			Tree root = new Tree(1, levels);

			pool.invoke(root);
			if (root.sum != sum)
				throw new IllegalStateException("the sum of the tree is wrong");
			trees++;
		} while ((took = System.nanoTime() - start) < span);
		return 1e9 * trees / took;
	}

	static void measure(Case run) {
		ForkJoinPool pool = new ForkJoinPool();
		int levels = run.number("levels");
		long tasks = (1L << levels) - 1, sum = 0;

		for (long node = 1; node <= tasks; node++)
			sum += work(node);
		treesPerSecond(pool, levels, sum, run.scaled(warm ? 30 * Case.MS : 2 * Case.SEC));
		warm = true;
		run.report("tasks_per_s", tasks * treesPerSecond(pool, levels, sum, run.scaled(120 * Case.MS)));
		pool.shutdown();
	}
}
