// SPDX-License-Identifier: MIT
/* Load the plugin that is named, and check that it has run, and that it unloads. */
#include <dlfcn.h>
#include <err.h>
#include <features.h>

int main(int argc, char **argv)
{
	void *plugin = argc > 1 ? dlopen(argv[1], RTLD_NOW) : 0;
	const int *answer = plugin ? dlsym(plugin, "plugin_answer") : 0;

	if (!answer)
		errx(1, "cannot load the plugin: %s", dlerror());
	if (*answer != 42)
		errx(1, "its tasks have added up to %d", *answer);
	dlclose(plugin);
#ifdef __GLIBC__ /* musl unloads nothing */
	if (dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD))
		errx(1, "the plugin is still loaded");
#endif
	return 0;
}
