/* Claude Code's settings, for the parts of its chooser. */
#pragma once

#include "choice.h"

#define HELPER "apiKeyHelper"

enum layer {
	NO_LAYER,
	STATE,
	USER,
	PROJECT,
	ARGUMENT,
	MANAGED
};

/* Sets choice->settings. */
int claude_read_layers(struct choice *choice, struct error *err);
/* A layer's value for a variable or for HELPER, or NULL. */
json_t *claude_entry(const struct choice *choice, enum layer which, const char *name);
/* NULL for NO_LAYER. */
json_t *claude_layer(const struct choice *choice, enum layer which);
/* The strongest layer that sets a variable, or NO_LAYER. */
enum layer claude_source(const struct choice *choice, const char *name);
/* What the user passes in is meant for this box, so it comes before the settings. NULL if it is empty. */
const char *claude_value(const struct choice *choice, const char *name);
bool claude_is_on(const struct choice *choice, const char *name);
/* Fails unless the project's own settings may say where a key goes. */
int claude_check_trust(const struct choice *choice, struct error *err);
/* Fails if the administrator's settings have the variable, which box could not overrule. */
int claude_check_unmanaged(const struct choice *choice, const char *name, const char *key_variable,
			   struct error *err);
/* Bedrock and Vertex. Returns 1 if it uses one of them, or another cloud; else 0, or -1. */
int claude_choose_cloud(struct choice *choice, struct error *err);
