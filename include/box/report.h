/*
 * box-report, which runs in a box and tells the host of the agent's turns. docs/agents.md has its commands.
 * The box can say what it likes through it, so the host takes nothing on trust.
 */
#pragma once

#include "box/text.h"

#define REPORT_PROGRAM "/run/box/report"
/* What box puts in the box for the agent, anew at each run. */
#define REPORT_DIR "/run/box/agent"

/* The variables of the agent's run. Without the first, there is nobody to tell. */
#define REPORT_SOCKET "BOX_TURN_SOCKET"
#define REPORT_RUN "BOX_TURN_RUN" /* a name for this run alone */
#define REPORT_PROMPTED "BOX_TURN_PROMPTED" /* it starts with a prompt, and so not by waiting for one */
#define REPORT_NOTE "BOX_TURN_NOTE" /* a file that the hook at a session's start hands to the agent */
#define REPORT_ANSWER_FIELD "BOX_TURN_ANSWER_FIELD"
#define REPORT_CONVERSATION_FIELD "BOX_TURN_CONVERSATION_FIELD"

#define REPORT_TEXT_LIMIT (64 << 10)

enum report_event {
	REPORT_NONE,
	REPORT_READY,
	REPORT_START,
	REPORT_ASK,
	REPORT_END,
};

/* REPORT_NONE for a word that is none of "ready", "start", "ask" and "end". */
enum report_event report_event_named(const char *word);
/* Tells of the event, with the text that `input` holds, and waits until the host has dealt with it. */
int report_plain(enum report_event event, const char *conversation, int input, struct error *err);
/* The same for the JSON that an agent gives its hooks. What the agent is to read goes to `output`. */
int report_hook(int input, int output, struct error *err);
/*
 * Runs one turn without an interface, copies what it prints to `output`, and reports that as its answer.
 * Returns its status, or -1 if it did not run.
 */
int report_turn(char *const *argv, const char *conversation, int output, struct error *err);
