// SPDX-License-Identifier: MIT
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** One case's arguments and results; the counterpart of shim.h and samples.h. */
final class Case {
	static final long US = 1000, MS = 1000 * US, SEC = 1000 * MS;
	static final long DOZE = MS, WATCHDOG = 20 * SEC;

	private static final double[] CURVE = { 0, 1, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 98,
		99, 99.5, 99.9, 99.99, 100 };

	final String workload;
	final StringBuilder answer = new StringBuilder();
	private final Map<String, String> arguments = new HashMap<>();
	private final double scale;

	Case(String name, double scale) {
		String[] parts = name.split("/");

		this.scale = scale;
		workload = parts[0];
		for (int i = 1; i < parts.length; i++)
			arguments.put(parts[i].split(":")[0], parts[i].split(":")[1]);
	}

	int number(String key) {
		return Integer.parseInt(arguments.get(key));
	}

	int number(String key, int fallback) {
		return arguments.containsKey(key) ? number(key) : fallback;
	}

	boolean has(String key, String value) {
		return value.equals(arguments.get(key));
	}

	long scaled(long amount) {
		return Math.max(1, (long) (amount * scale));
	}

	/** As bench_sized(). */
	long sized(long size) {
		return scale < 0.1 ? scaled(size) : size;
	}

	long[] samples(int count) {
		return new long[(int) scaled(count)];
	}

	boolean cannot(boolean lacking, String reason) {
		if (lacking)
			answer.append("cannot: ").append(reason).append('\n');
		return lacking;
	}

	/** A queue's capacity is final. */
	boolean cannotResize() {
		return cannot(!has("of", "threads"), "no such resize");
	}

	void report(String name, double value) {
		answer.append(name).append(' ').append(value).append('\n');
	}

	void report(String name, long[] samples) {
		Arrays.sort(samples);
		report(name + ".p50", percentile(samples, 50));
		report(name + ".p99", percentile(samples, 99));
		report(name + ".p99.9", percentile(samples, 99.9));
		report(name + ".max", percentile(samples, 100));
		report(name + ".count", samples.length);
		for (double percent : CURVE)
			report(name + "@" + percent, percentile(samples, percent));
	}

	private static long percentile(long[] sorted, double percent) {
		return sorted[Math.max(0, (int) Math.ceil(percent * sorted.length / 100) - 1)];
	}
}
