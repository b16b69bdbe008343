// SPDX-License-Identifier: MIT
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** As cpus.h. A thread pins itself, and the threads that it starts inherit that. */
final class Cpus {
	static List<String> allowed() throws IOException {
		List<String> cpus = new ArrayList<>();

		for (String range : Runner.statusField(Runner.procDirectory(), "Cpus_allowed_list:")
				.split(",")) {
			String[] ends = range.split("-");
			int last = Integer.parseInt(ends[ends.length - 1]);

			for (int cpu = Integer.parseInt(ends[0]); cpu <= last; cpu++)
				cpus.add(String.valueOf(cpu));
		}
		return cpus;
	}

	static void pin(List<String> cpus) throws IOException, InterruptedException {
		String thread = Runner.procDirectory().getFileName().toString();
		ProcessBuilder taskset = new ProcessBuilder("taskset", "-pc", String.join(",", cpus), thread)
			.redirectOutput(ProcessBuilder.Redirect.DISCARD);

		if (!cpus.equals(allowed()) && taskset.start().waitFor() != 0)
			throw new IOException("taskset failed");
	}
}
