/* SPDX-License-Identifier: MIT */
/* Add up the sizes of the files under a folder, and stop at the first error. */
#include <cstdio>
#include <filesystem>

#include <tidepool.hpp>

namespace fs = std::filesystem;

static void walk(tide::scope &tasks, const fs::path &folder, std::atomic<std::uintmax_t> &bytes)
{
	for (const auto &entry : fs::directory_iterator(folder)) {
		if (entry.is_symlink())
			continue;
		if (entry.is_directory())
			tasks.spawn([&, path = entry.path()] { walk(tasks, path, bytes); });
		else if (entry.is_regular_file())
			bytes += entry.file_size();
	}
}

int main(int argc, char **argv)
try {
	std::atomic<std::uintmax_t> bytes{ 0 };
	tide::pool pool;
	tide::scope tasks(pool);

	tasks.spawn([&] { walk(tasks, argc > 1 ? argv[1] : ".", bytes); });
	tasks.wait(); // the first exception skips the folders that are left, and comes out here
	std::printf("%ju bytes\n", bytes.load());
} catch (const std::exception &error) {
	std::fprintf(stderr, "%s\n", error.what());
	return 1;
}
