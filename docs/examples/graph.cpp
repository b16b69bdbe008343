/* SPDX-License-Identifier: MIT */
/* A graph of 5,000 nodes, each run after those that it needs, and posted in any order. */
#include <algorithm>
#include <cstdio>
#include <vector>

#include <tidepool.hpp>

struct node {
	std::vector<node *> needs;
	int depth = 0;
	tide::group done;
};

static void build(node &self)
{
	for (const node *need : self.needs)
		self.depth = std::max(self.depth, need->depth);
	self.depth++;
}

int main()
try {
	std::vector<node> nodes(5000);
	tide::pool pool;
	tide::scope tasks(pool);

	for (std::size_t i = 2; i < nodes.size(); i++)
		nodes[i].needs = { &nodes[i / 3], &nodes[i / 2] };

	for (node &each : nodes)
		each.done.enter(); // an empty group would count as done
	for (std::size_t i = 0; i < nodes.size(); i++) {
		node &each = nodes[i * 2039 % nodes.size()]; // shuffled
		auto how = tide::options().in(each.done);

		for (node *need : each.needs)
			how.after(need->done);
		tasks.spawn(how, [&each] { build(each); });
		each.done.leave();
	}
	tasks.wait();
	std::printf("the longest path has %d nodes\n", nodes.back().depth);
} catch (const std::exception &error) {
	std::fprintf(stderr, "%s\n", error.what());
	return 1;
}
