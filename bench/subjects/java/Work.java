// SPDX-License-Identifier: MIT

/** As work.c. */
final class Work {
	static long of(long seed) {
		for (int i = 0; i < 64; i++)
			seed = (seed ^ seed >>> 29) * 0x5851f42d4c957f2dL;
		return seed;
	}

	static boolean isSafe(long board, int rows, int column) {
		for (int distance = 1; distance <= rows; distance++, board >>>= 4) {
			int other = (int) board & 15;

			if (other == column || other + distance == column || column + distance == other)
				return false;
		}
		return true;
	}
}
