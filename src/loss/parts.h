/* The steps of the search for lost work: find the repositories, list each, and weigh its commits. */
#pragma once

#include "box/loss.h"

#define MOST_COMMITS 10000
#define SEARCH_MS 60000

/* A git directory to which a box has added objects. */
struct repository {
	char *path; /* as the box sees it */
	char *upper, *lower; /* in a home: its two layers, of which `lower` may be NULL */
	bool is_new; /* nothing of it came from the host */
	bool fetched; /* the box has written its FETCH_HEAD */
};

struct repositories {
	struct repository *items;
	size_t count;
};
#define cleanup_repositories CLEANUP(repositories_free)

/* In the upper directory of a tree, or of a home that lies over its one lower layer or over none. */
int repositories_find(const struct sandbox_tree *tree, bool is_home, struct repositories *found,
		      struct error *err);
void repositories_free(struct repositories *found);

/* What all the repositories of one search share. */
struct search {
	struct store *store;
	const struct box *box; /* NULL in a jail, as is `root` */
	const struct root *root;
	const struct sandbox_trees *trees; /* the root's; none in a jail */
	struct strv landed; /* the box's commits that have landed whole, and with them all before */
	struct strv carried; /* the commits and tags that a sync has handed on, or a submodule has landed */
	struct strv
		*superseded; /* sorted: absolute paths whose changes do not count. Gains those on a branch. */
	struct loss *loss;
	int64_t deadline;
	struct strv attempt; /* sorted: the commits on the project's current branch that only the box has */
	const char *rescue_dir; /* if not NULL, gets a bundle of each repository's work */
	size_t bundles;

	/* What the project's branches have gained since the snapshot; see search_load_landed. */
	bool landed_loaded;
	struct strv landed_commits, landed_versions; /* sorted */
};
#define cleanup_search CLEANUP(search_free)

void search_free(struct search *search);
/* These add to search->loss. */
void search_trees(struct search *search);
void search_home(struct search *search, const char *home_dir);
/* What is found there counts as being in the home: neither can land. */
void search_system(struct search *search, const char *system_dir);
void loss_add_volumes(const struct box *box, struct loss *loss);
/* What the items of the root's own repository and files are said to be in: NULL for the project. */
char *search_root_name(const struct search *search);

enum layers {
	AS_IN_BOX,
	AS_BEFORE, /* without what the box has written */
};
/* Runs a script in the git directory, in a sandbox. */
int repository_ask(const struct search *search, const struct repository *repository, enum layers layers,
		   const char *script, const struct buf *input, struct buf *output, struct error *err);
/* Writes a pack of these lines of revisions to `fd`, in the same way. */
int repository_pack(const struct search *search, const struct repository *repository,
		    const struct buf *revisions, int fd, struct error *err);

/* A way to reach commits. */
struct tip {
	enum loss_kind kind;
	char *name, *id;
	char *commit; /* `id`, unless that is an annotated tag */
	char *email; /* of an annotated tag, as is `time` */
	int64_t time;
	size_t place; /* of an entry of the stash: 0 for the newest */
	bool is_work;
};

/* What a repository says of itself. None of it is trusted. The lists are sorted. */
struct refs {
	struct tip *tips;
	size_t count;
	struct strv ids; /* all that its refs and reflogs name */
	struct strv fetched; /* those that came from elsewhere, or were pushed to another machine */
	struct strv made; /* those that a reflog says were made here */
	struct strv emails; /* of those who wrote the reflogs */
	struct strv loose; /* the tags that are files, which those of a clone are not */
	int64_t born; /* the time of the oldest entry in a reflog */
	bool bare, has_remote;
};
#define cleanup_refs CLEANUP(refs_free)

/* `head` names the HEAD whose commits are LOSS_COMMITS, or is NULL. */
int refs_read(const struct search *search, const struct repository *repository, const char *head,
	      struct refs *refs, struct error *err);
void refs_free(struct refs *refs);

/* The format of `git log` that graph_parse reads. */
#define GRAPH_FORMAT "--format=%x01%H%x20%ct%x20<%ce>%x20%at%x20%P"

struct node {
	char *id, *email;
	int64_t time;
	struct strv parents;
	struct strv versions; /* "MODE ID\tPATH" for each file that it changes */
	char *change; /* equal for commits that make the same change at the same moment; NULL if it makes none
		       */
	bool on_head, named; /* reached by the project's current branch; by any tip that has been reported */
	bool is_work;
	bool holds_work, holds_more; /* it or an ancestor is work; is work and not on_head */
};

struct graph {
	struct node *nodes; /* children first */
	struct node **by_id;
	size_t count;
};
#define cleanup_graph CLEANUP(graph_free)

void graph_parse(struct graph *graph, const struct buf *text);
struct node *graph_find(const struct graph *graph, const char *id);
void graph_free(struct graph *graph);

/* Fills in the search's `landed` lists, once. They stay empty if the project cannot be asked. */
void search_load_landed(struct search *search);
/* Sets is_work on the tips that hold work which only this repository has. `graph` gets their commits. */
int repository_weigh(struct search *search, const struct repository *repository, struct refs *refs,
		     struct graph *graph, struct error *err);
/* Reads its refs, and weighs them. */
int repository_examine(struct search *search, const struct repository *repository, struct refs *refs,
		       struct graph *graph, struct error *err);
/* Writes the tips that are work as a bundle in search->rescue_dir. */
int repository_rescue(struct search *search, const struct repository *repository, const struct refs *refs,
		      const struct graph *graph, struct error *err);
