// SPDX-License-Identifier: MIT
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The workloads again, for ThreadPoolExecutor, or with -Dforkjoin=true for ForkJoinPool: calling
 * the C ones through JNI would charge Java for each crossing. One warm JVM reads case names, a line
 * each, and answers each with lines of "name value" and an empty one. Its first answer is its
 * version, a note and its workloads.
 */
final class Main {
	interface Workload {
		void run(Case run) throws Exception;
	}

	private static final Map<String, Workload> WORKLOADS = Map.ofEntries(
		Map.entry("throughput", Throughput::throughput),
		Map.entry("churn", Throughput::churn),
		Map.entry("wake", Latency::wake),
		Map.entry("arrival", Latency::arrival),
		Map.entry("idle", Latency::idle),
		Map.entry("resize_call", Resizing::call),
		Map.entry("resize_threads", Resizing::threads),
		Map.entry("backlog", Storage::backlog),
		Map.entry("grow_stall", Storage::growStall),
		Map.entry("unused", Storage::unused),
		Map.entry("timer_late", Timers::late),
		Map.entry("unblock", Case::cannotResize));

	private static final Map<String, Workload> FORK_JOIN_WORKLOADS = Map.of(
		"throughput", Throughput::throughput,
		"closures", Everyday::closures,
		"futures", Everyday::futures,
		"fan_out", Everyday::closures,
		"task_tree", Everyday::tree,
		"skynet", Classics::skynet,
		"queens", Classics::queens);

	private static final String NOTE = Pool.FORK_JOIN ? "ForkJoinPool in its asynchronous mode, "
			+ "and in its default mode where tasks are joined"
		: "ThreadPoolExecutor on a LinkedBlockingQueue, and ScheduledThreadPoolExecutor";

	/** The compiler takes several times longer to settle than any one case runs. */
	private static final double FIRST_WARM_UP = 8;

	private static Case measure(String name, double scale) throws Exception {
		Case run = new Case(name, scale);
		List<String> all = Cpus.allowed();

		System.gc();
		Cpus.pin(all.subList(0, run.number("cpus", all.size())));
		(Pool.FORK_JOIN ? FORK_JOIN_WORKLOADS : WORKLOADS).get(run.workload).run(run);
		Cpus.pin(all);
		return run;
	}

	private static void serve(double scale) throws Exception {
		BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
		Set<String> warm = new HashSet<>();

		System.out.printf("%s%n%s%n%s%n%n", System.getProperty("java.version"),
			NOTE + "; warmed up, with the parallel collector",
			String.join(" ", (Pool.FORK_JOIN ? FORK_JOIN_WORKLOADS : WORKLOADS).keySet()));
		for (String name; (name = input.readLine()) != null;) {
			if (warm.isEmpty())
				measure("throughput/producers:4/workers:4", FIRST_WARM_UP * scale);
			if (warm.add(name))
				measure(name, scale / 2);
			System.out.println(measure(name, scale).answer);
		}
	}

	public static void main(String[] arguments) {
		Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
			failure.printStackTrace();
			Runtime.getRuntime().halt(1);
		});
		Runner.launch(() -> serve(Double.parseDouble(arguments[0])));
	}
}
