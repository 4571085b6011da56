/* The two halves of land_carry. */
#pragma once

#include "plan.h"

struct carry {
	struct review *review;
	struct draft *draft;
	struct plan plan;
	struct sandbox_trees trees;
	int upper;
	mode_t mask;
};

/* Gives the new box's git the commits, and has it track what the old one did. */
int carry_into_git(struct carry *carry, struct error *err);
