#pragma once

#include "../orders.h"
#include "box/sandbox.h"

/* Works out what init needs in order to enforce the rules for programs. */
int programs_order(const struct sandbox_spec *spec, struct program_orders *orders, struct error *err);
