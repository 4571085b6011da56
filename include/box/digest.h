/* A short name for a text, which no other text can be made to have. */
#pragma once

#include "box/text.h"

/* 32 hexadecimal digits: the first half of its SHA-256. The caller frees it. */
char *digest_of(const struct buf *text);
