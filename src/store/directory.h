/* The state directory, and the files that say how far each box in it has come. */
#pragma once

#include "box/records.h"

#define RECORD_FILE "record.db"
#define RECORD_DRAFT "record.new"
#define CONTENTS_FILE "contents.db"
#define BULK_FILE "bulk.db"
#define MARK_DESTROYED "destroyed"
#define MARK_FOUND "found"
/* This sorts after all else in a box's directory, so fs_remove_tree takes it last. */
#define MARK_UNFINISHED "unfinished"

int store_make_home(const char *home, struct error *err);
/* The caller frees it. */
char *store_box_dir(const char *home, const char *id);
int mark_make(const char *dir, const char *name, struct error *err);
int mark_sync(const char *dir, struct error *err);
