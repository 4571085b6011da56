/*
 * The record of a box's turns, in boxes/ID/turns:
 *
 *   record     JSON, replaced in one step
 *   lock       one byte guards the record. Another, the claim, is held for as long as an agent's run lasts,
 *              so a record that says `running` with no claim is of a run that was cut off. A third is
 *              shared by the watchers that are alive
 *   bell       a socket that wakes the watcher
 *   reply-N    how the turn of message N ended, for whoever waits for it
 *   unsure-N   a message that was on its way to the agent, and is not known to have begun a turn
 */
#pragma once

#include "box/turns.h"

#define MOST_QUEUED 100
#define MOST_QUEUED_BYTES (1 << 20)

/* The box's conversation with one agent. */
struct thread {
	char *agent;
	char *model, *conversation; /* or NULL */
	char *dir; /* where it began, under which agents file it; or NULL */
	bool continues;
};

struct queued_message {
	int64_t number;
	char *text;
	bool awaited;
};

/* What an agent's run was started for. The numbers are stored. */
enum run_kind {
	RUN_OWN_ARGUMENTS = 0, /* which only the user understands: it may have an interface or not */
	RUN_ONE_TURN = 1,
	RUN_INTERFACE = 2,
};

struct turn_record {
	struct thread *threads;
	size_t thread_count;
	char *agent; /* of the last run */
	char *box_agent; /* what the box's options named then */
	char *task, *answer, *question;
	bool task_is_borrowed; /* from a fork's origin, until the fork has one of its own */
	enum activity activity;
	int status;
	int64_t count;

	bool running;
	enum run_kind kind;
	bool in_turn;
	bool closing; /* the agent has gone, and the watcher is about to say so */

	struct queued_message *queue;
	size_t queued;
	int64_t told; /* the number of the newest message */
	int64_t awaited; /* the message that the turn is about, if someone waits for its reply */
	bool sending; /* the first of the queue is on its way to the agent */
	bool held; /* the user has stopped the agent, so the queue waits for the user */
	int64_t unsure; /* the N of an unsure-N that the user has not been told of */
};

/* The record, with its lock held. No other lock may be waited for meanwhile. */
struct turns {
	struct turn_record record;
	char *dir;
	int lock;
	bool busy; /* someone holds the claim */
};
#define cleanup_turns CLEANUP(turns_close)
#define TURNS_INIT \
	{ \
		.lock = -1 \
	}

/* Makes the directory if need be. What a run that was cut off has left is put right. */
int turns_open(const struct box *box, struct turns *turns, struct error *err);
int turns_save(const struct turns *turns, struct error *err);
void turns_close(struct turns *turns);
/* Whether the box has such a directory. Most have none, and pay nothing more. */
bool turns_exist(const struct box *box);
/* Unless turns->busy: returns a descriptor that holds the claim until its last copy is closed. */
int turns_claim(struct turns *turns, struct error *err);
/* Gives it up for all of those copies. */
void turns_release(int *claim);
/* For a watcher: a descriptor that shows it to be alive while it is open, or -1. */
int turns_attend(const struct box *box);
/* Whether an agent runs whose watcher was killed. */
bool turns_are_unwatched(const struct turns *turns);

/* NULL if there is none and `make` is false. */
struct thread *record_thread(struct turn_record *record, const char *agent, bool make);
/* The agent that a message goes to, or NULL. */
const char *record_agent(const struct turn_record *record, const struct options *options);
/* Replaces *field with a copy of `text`, or NULL. */
void record_set(char **field, const char *text);
/* Makes `prompt` the task if it is the first. */
void record_note_prompt(struct turn_record *record, const char *prompt);
/* Notes that the agent has gone, and whether all went well. */
void record_end_run(struct turn_record *record, bool failed, int status);
void record_free(struct turn_record *record);

/* Returns the message's number, or -1 if the queue is full. */
int64_t queue_add(struct turn_record *record, const char *text, bool awaited, struct error *err);
bool queue_has(const struct turn_record *record, int64_t number);
void queue_remove(struct turn_record *record, int64_t number);
/* The message that was on its way has arrived: the turn is now about it. */
void queue_arrived(struct turn_record *record);

struct reply {
	char *answer; /* or NULL */
	int status;
	bool ignored; /* the interface took the message, and began no turn */
};

/* For the message that the turn was about, if anyone waits for it. */
void reply_leave(struct turns *turns, const struct reply *reply);
/* False if there is none yet. The caller frees reply->answer. */
bool reply_take(const struct turns *turns, int64_t number, struct reply *reply);
/* The caller frees it. */
char *turns_unsure_path(const struct turns *turns, int64_t number);
/* Saves a message's text there. */
int turns_keep_unsure(const struct turns *turns, const struct queued_message *message, struct error *err);
/* Warns of such a message, if the user has not been told of it. */
void turns_warn_unsure(const struct turns *turns);

/* The bell: a socket for the watcher to listen at, or -1 with errno; and whether one heard it ring. */
int turns_listen(const struct box *box);
bool turns_ring(const struct box *box);

/* Has a new box's agent use this model. */
int turns_choose_model(const struct box *box, const char *model, struct error *err);
/* Gives a new box a copy of each conversation that `origin` has in that state. A failure is a warning. */
void turns_fork(const struct box *box, const struct box *origin, const struct state *state,
		const char *box_home);
/* Whether a conversation is in no history, and so may be in the box's home. */
bool turns_need_home(const struct box *box);
/* Keeps the queue from starting another turn, until the user next starts one. Returns how many wait in it. */
size_t turns_hold(const struct box *box);
/*
 * After a reset or a restore has made a checkpoint of the present, whose directory is `left`: the
 * conversation stays with that. The box gets the one that stayed with `back`, or with NULL none. A failure is
 * a warning.
 */
void turns_change_attempt(const struct box *box, const char *left, const char *back);
