/* The box's file system as a list of steps: surveyed, then planned, then carried out. */
#pragma once

#include <sys/types.h>

#include "box/sandbox.h"
#include "box/subids.h"

/* Where the scratch file system goes: a directory that every host has and no box is given. */
#define SCRATCH "/dev/pts"

/* A file of certificates that the user's tools trust. */
struct authority {
	char *name, *path; /* as they name it, and with its links resolved */
	char *text; /* its certificates alone; NULL for one of Java's stores, which is shown whole */
	bool is_shadowed; /* by the empty file on which an earlier start has mounted it */
};

/* One overlay of a --root box's system. */
struct system_part {
	char *path;
	enum system_shape {
		SYSTEM_WHOLE,
		SYSTEM_SPLIT, /* a copy of its top level, with the directories in that mounted one by one */
		SYSTEM_EMPTY, /* nothing of the host's */
	} shape;
};

/* What the plan needs to know of the host. Links are resolved, but in `home_name`. */
struct survey {
	bool is_root;
	char *home;
	char *home_name; /* $HOME, where that reaches the home through a link */
	char *resolv_conf, *hosts; /* what the box's should hold, or NULL if the host's file will do */
	char *passwd, *group; /* the same */
	struct authority *authorities;
	size_t authority_count;
	struct strv outliers; /* caches and the like that the user has moved out of the home, sorted */
	struct strv temp_dirs; /* /tmp and /var/tmp, if the host has them */
	struct strv own; /* box's state and config: never shown */
	struct strv trusted; /* what box reads or runs on the host, and the links on the way there */
	struct strv secrets; /* present or not */
	struct secret_files stand_ins; /* files of which the box gets a copy without the secrets */
	struct strv hidden; /* options->hide */
	struct strv shown; /* those of options->show that exist */
	struct strv sockets;
	struct strv split_dirs; /* of the home: those with a mount beneath, which overlayfs refuses */
	struct strv home_parts; /* the other directories in those */
	struct strv large_files; /* their files that are not worth copying */
	struct strv proc_entries; /* for root: all of /proc that belongs to no process */
	struct strv ssh_configs;
	struct survey_containers {
		char *program, *storage; /* on the host; NULL unless the box has root */
		struct strv system_links; /* to that program */
	} containers;
	char *sudo; /* our program, if the box has root */
	struct system_part *system_parts;
	size_t system_part_count;
	struct strv system_rest; /* what stays read-only in the split ones: other mounts, the user's own,
				    large files */
};
#define cleanup_survey CLEANUP(survey_free)

int survey_host(const struct sandbox_spec *spec, struct survey *survey, struct error *err);
void survey_free(struct survey *survey);

/* In the home's upper directory: what the box has written in the outliers, by their paths. */
#define OUTLIERS_DIR ".box-outside"

/* A file in a split directory is copied up to this size, and beyond it shared read-only. */
#define LARGEST_COPY (1 << 20)

enum mount_step_kind {
	STEP_BIND, /* the host's `source` */
	STEP_MIRROR, /* the host's directory or link of the same name, if it has one */
	STEP_DEVICE,
	STEP_TMPFS, /* an empty directory in memory; `source` is its mode, in octal */
	STEP_PROC,
	STEP_DEVPTS,
	STEP_TREE,
	STEP_HOME, /* copy-on-write over the host's `source`, or over nothing */
	STEP_SYSTEM, /* the same with the skeleton between them */
	STEP_COVER, /* something empty, or a file that holds `source`, over whatever is there */
	STEP_SEAL, /* what is there, made read-only */
	STEP_TEXT, /* a file that holds `source`, over the one that is there */
	STEP_COPY, /* the same with the host's content, so that the user owns it */
	STEP_LINK, /* to `source` */
};

/* A file or link of ours in the system, which root can change like any other. */
struct placed_file {
	char *path, *text;
	bool is_link;
};

struct mount_step {
	enum mount_step_kind kind;
	char *target, *source;
	bool writable;
	bool optional; /* left out if it fails: the box then sees less, never more */
	bool may_go; /* STEP_BIND: left out if the host has removed `source` since it was found */
	bool split; /* STEP_HOME, STEP_SYSTEM: over a copy of the directory's top level */
	const struct sandbox_tree *tree;
	char *part; /* STEP_HOME: the target, relative to the home */
	struct strv masks; /* overlays: relative paths to white out */
	struct secret_files stand_ins; /* STEP_HOME, STEP_SYSTEM: what takes the place of some of those */
	struct placed_file *placed; /* STEP_SYSTEM: and of others */
	size_t placed_count;
	size_t order;
};

/* The first step makes the root, and none comes before one whose target is above its own. */
struct mount_plan {
	struct mount_step *steps;
	size_t count;
};
#define cleanup_mount_plan CLEANUP(mount_plan_free)

/* These two look at nothing but their arguments. The plan borrows the trees. */
int plan_box(const struct sandbox_spec *spec, const struct survey *survey, struct mount_plan *plan,
	     struct error *err);
void plan_inspection(const struct sandbox_trees *trees, bool writable, const struct strv *tools,
		     struct mount_plan *plan);
/* The step that decides what is at `path`. */
struct mount_step *plan_step_at(const struct mount_plan *plan, const char *path);
/* Whether the step shows the host's own files, live, under their own names. */
bool plan_is_host(const struct mount_step *step);
void mount_plan_free(struct mount_plan *plan);

/* The texts of MONITOR_SETTINGS and, for each root, of MONITOR_CONFIG. */
extern const char git_config_of_roots[];
void git_config_add_root(struct buf *config, const char *git_dir);

struct mounts {
	const char *home_dir; /* NULL if the plan has no home */
	const char *system_dir, *skeleton; /* the first is NULL if it has no system */
	const struct subids *ids; /* with a system */
	bool maybe_in_use; /* the last init was killed, so its overlays may still be mounted */
	const struct strv *large_files; /* the survey's, while the home is built */
	const char *program_path; /* box-init's, with no link in it */
	int root; /* filled in, as is the rest */
	int program; /* to be executed by descriptor */
	int *live; /* the overlays whose lower layer the host can change */
	size_t live_count;
	struct buf system_devices; /* of the system's overlays, as dev_t */
	time_t built_at;
};

/* In new user, mount and PID namespaces, first: keeps out what the host mounts from now on. */
int mounts_isolate(struct error *err);
/* Builds the file system. The code EAGAIN says that the host no longer is as the plan has it. */
int mounts_build(const struct mount_plan *plan, struct mounts *mounts, struct error *err);
/* Takes down what a build that failed has left, so that another can follow. */
int mounts_discard(struct mounts *mounts, struct error *err);
/* Makes what was built the root. */
int mounts_enter(struct mounts *mounts, struct error *err);
/* Makes the live overlays forget the names that they have looked up. */
void mounts_refresh(const struct mounts *mounts);
/* Whether the file system with this device number is one of the live overlays. */
bool mounts_is_live(const struct mounts *mounts, dev_t device);
/* The same for the system's. */
bool mounts_is_system(const struct mounts *mounts, dev_t device);

/* Mounts a STEP_TREE, STEP_HOME or STEP_SYSTEM on the new directory `name`, in the current one, which is
 * scratch. */
int overlay_mount(const struct mount_step *step, const struct mounts *mounts, const char *name,
		  struct error *err);
/* These make the layer `name` and open it: whiteouts over `lowers`; a split directory's stand-in. */
int layer_of_masks(const char *name, const struct mount_step *step, const struct strv *lowers,
		   struct error *err);
int layer_of_top_level(const char *name, const struct mount_step *step, const struct strv *large_files,
		       struct error *err);
/* The same for a part of the system: its masks, what is placed there, and a split one's top level. */
int layer_of_system(const char *name, const struct mount_step *step, const struct mounts *mounts,
		    struct error *err);
/* Makes that part's upper directory in the open `system`, and opens it. A failure is -1 with errno. */
int system_open_upper(int system, const struct mount_step *step, const struct mounts *mounts);
/* Writes the step's stand-ins into the layer `name`, which one of those has made. */
int layer_add_stand_ins(const char *name, const struct mount_step *step, struct error *err);
