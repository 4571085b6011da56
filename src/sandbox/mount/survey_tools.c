/* What the user's tools need from places that a box would not see, or could not write to. */
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/net.h"
#include "survey.h"

/* clang-format off */
/* These move what a tool usually writes in the home. */
static const char *const moving_variables[] = {
	"XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "CARGO_HOME", "CARGO_TARGET_DIR",
	"RUSTUP_HOME", "GOPATH", "GOCACHE", "GOMODCACHE", "GRADLE_USER_HOME", "npm_config_cache", "NPM_CONFIG_CACHE",
	"YARN_CACHE_FOLDER", "PNPM_HOME", "PIP_CACHE_DIR", "UV_CACHE_DIR", "POETRY_CACHE_DIR", "CCACHE_DIR",
	"SCCACHE_DIR", "HF_HOME", "NUGET_PACKAGES", "DENO_DIR",
};
/* So does a link in place of one of these. */
static const char *const moving_links[] = { ".cache", ".cargo", ".npm", ".m2", ".gradle", ".ccache", "go" };
/* clang-format on */

static void add_outlier(struct survey *survey, const char *path)
{
	cleanup_free char *real = realpath(path, NULL);

	if (real && !path_below(real, survey->home) && !path_below(survey->home, real) && fs_is_dir(real) &&
	    access(real, W_OK) == 0)
		strv_add(&survey->outliers, real);
}

void survey_outliers(const struct sandbox_spec *spec, struct survey *survey)
{
	if (spec->options->strict || !spec->home_dir)
		return;
	array_each (name, moving_variables, COUNT(moving_variables)) {
		const char *value = getenv(*name);

		if (!value || *value != '/' || path_below(value, survey->home))
			continue;
		/* The first tool to use it would make it, and in the box none can. */
		if (strcasestr(*name, "cache"))
			mkdir(value, 0700);
		add_outlier(survey, value);
	}
	array_each (name, moving_links, COUNT(moving_links)) {
		cleanup_free char *path = path_join(survey->home, *name);

		if (readlink(path, &(char){ 0 }, 1) > 0)
			add_outlier(survey, path);
	}
	strv_sort(&survey->outliers);
}

static bool has_mount_point(const struct sandbox_spec *spec, const struct survey *survey, const char *path)
{
	const char *inside = spec->home_dir ? path_below(path, survey->home) : NULL;
	cleanup_free char *written = inside ? xformat("%s/upper/%s", spec->home_dir, inside) : NULL;
	struct stat st;

	return written && lstat(written, &st) == 0 && S_ISREG(st.st_mode) && !st.st_size;
}

/* Under the name that the tools use, and where that leads: the box may lack either. */
static void add_trusted_file(const struct sandbox_spec *spec, struct survey *survey, const char *path,
			     bool is_store)
{
	cleanup_free char *real = realpath(path, NULL);
	struct stat st;

	if (!real || stat(real, &st) < 0 || !S_ISREG(st.st_mode))
		return;
	struct authority *file = array_push(survey->authorities, survey->authority_count);
	cleanup_buf struct buf text = { 0 };

	file->name = path_normalize(path);
	file->path = mem_take(&real);
	file->is_shadowed = has_mount_point(spec, survey, file->path);
	if (is_store)
		return;
	secret_read_certificates(file->path, &text);
	file->text = buf_take(&text);
}

/* Every box has these, and they are large. */
static bool is_systems(const char *path)
{
	cleanup_free char *real = realpath(path, NULL);

	return (path_below(path, "/etc") || path_below(path, "/usr")) &&
	       (!real || path_below(real, "/etc") || path_below(real, "/usr"));
}

void survey_authorities(const struct sandbox_spec *spec, struct survey *survey)
{
	if (!spec->net)
		return;
	strv_each (path, &spec->net->site.certificates) {
		cleanup_strv struct strv names = { 0 };

		if (is_systems(*path))
			continue;
		add_trusted_file(spec, survey, *path, false);
		fs_list(AT_FDCWD, *path, &names);
		strv_each (name, &names) {
			cleanup_free char *inner = path_join(*path, *name);

			/* OpenSSL looks in a directory only for the hash of a name. */
			if (fnmatch("????????.[0-9]", *name, 0) == 0)
				add_trusted_file(spec, survey, inner, false);
		}
	}
	strv_each (path, &spec->net->site.trust_stores)
		add_trusted_file(spec, survey, *path, true);
}
