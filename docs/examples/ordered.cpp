/* SPDX-License-Identifier: MIT */
/* Convert lines side by side, and write them in their order. A full pool holds the reader back. */
#include <cctype>
#include <iostream>
#include <string>

#include <tidepool.hpp>

static std::string shout(std::string line)
{
	for (char &letter : line)
		letter = char(std::toupper(static_cast<unsigned char>(letter)));
	return line;
}

int main()
try {
	auto in_order = tide::options().key(1);
	tide::pool pool;

	std::cin.tie(nullptr); // only the tasks touch std::cout
	for (std::string line; std::getline(std::cin, line);) {
		auto converted = pool.submit([line] { return shout(line); });

		pool.post(in_order, [converted = std::move(converted)]() mutable {
			std::cout << converted.get() << '\n';
		});
	}
} catch (const std::exception &error) {
	std::cerr << error.what() << '\n';
	return 1;
}
