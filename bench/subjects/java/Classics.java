// SPDX-License-Identifier: MIT
import java.util.concurrent.RecursiveAction;
import java.util.function.Supplier;

/** As classics.c. */
@SuppressWarnings("serial")
final class Classics {
	private static final int SKYNET_FAN_OUT = 10;
	private static final long[] SOLUTIONS = { 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712,
		365596 };

	/** A RecursiveTask would box its result. */
	private abstract static class Node extends RecursiveAction {
		long sum;
		private Node older;

		/** Makes this the newest of its siblings. The one before it is then not the last, so is forked. */
		final Node after(Node sibling) {
			older = sibling;
			if (sibling != null)
				sibling.fork();
			return this;
		}

		/** Runs the last child, and joins the others, the newest first. */
		static long sumOf(Node last) {
			last.compute();
			long total = last.sum;

			for (Node child = last.older; child != null; child = child.older) {
				child.join();
				total += child.sum;
			}
			return total;
		}
	}

	private static final class Subnet extends Node {
		private final long first, leaves;

		Subnet(long first, long leaves) {
			this.first = first;
			this.leaves = leaves;
		}

		@Override
		protected void compute() {
			long each = leaves / SKYNET_FAN_OUT;
			Node last = null;

			for (int i = 0; leaves > 1 && i < SKYNET_FAN_OUT; i++)
				last = new Subnet(first + i * each, each).after(last);
			sum = last == null ? first : sumOf(last);
		}
	}

	private static final class Board extends Node {
		private final long board;
		private final int rows, size;

		Board(long board, int rows, int size) {
			this.board = board;
			this.rows = rows;
			this.size = size;
		}

		@Override
		protected void compute() {
			Node last = null;

			if (rows == size) {
				sum = 1;
				return;
			}
			for (int column = 0; column < size; column++)
				if (Work.isSafe(board, rows, column))
					last = new Board(board << 4 | column, rows + 1, size).after(last);
			sum = last == null ? 0 : sumOf(last);
		}
	}

	private static void timeCalls(Case run, Supplier<Node> roots, long expected) throws Exception {
		Rounds rounds = new Rounds(pool -> {
			Node root = roots.get();

			pool.invoke(root);
			return root.sum;
		}, expected, 1);

		run.report("call_ns", 1e9 / rounds.perSecond(run));
	}

	private static long wholeLevels(long wanted) {
		return wanted < SKYNET_FAN_OUT ? 1 : SKYNET_FAN_OUT * wholeLevels(wanted / SKYNET_FAN_OUT);
	}

	static void skynet(Case run) throws Exception {
		long leaves = wholeLevels(run.sized(run.number("leaves")));

		timeCalls(run, () -> new Subnet(0, leaves), leaves * (leaves - 1) / 2);
	}

	static void queens(Case run) throws Exception {
		int size = run.number("n");

		timeCalls(run, () -> new Board(0, 0, size), SOLUTIONS[size - 1]);
	}
}
