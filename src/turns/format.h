/* The record as a file. */
#pragma once

#include "box/turn_record.h"

/* An absent file is an empty record. */
int record_load(const char *path, struct turn_record *record, struct error *err);
int record_store(const char *path, const struct turn_record *record, struct error *err);
