/* The key, and the tokens for which a page gets it. They are only ever in memory. */
#include <nettle/base16.h>
#include <nettle/memops.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "box/proc.h"
#include "server.h"

void secret_make(struct secret *secret)
{
	uint8_t bytes[SECRET_BYTES];

	if (getentropy(bytes, sizeof(bytes)) < 0)
		abort();
	*secret = (struct secret){ 0 };
	base16_encode_update(secret->text, sizeof(bytes), bytes);
}

bool secret_is(const struct secret *secret, const char *given)
{
	size_t length = sizeof(secret->text) - 1;

	return given && strlen(given) == length && memeql_sec(secret->text, given, length);
}

const char *token_make(struct ui *ui)
{
	struct token *token = &ui->tokens[ui->tokens_made++ % MOST_TOKENS];

	secret_make(&token->secret);
	token->expires = proc_now_ms() + (int64_t)TOKEN_MINUTES * 60 * 1000;
	return token->secret.text;
}

bool token_use(struct ui *ui, const char *given)
{
	array_each (token, ui->tokens, MOST_TOKENS) {
		if (token->expires <= proc_now_ms() || !secret_is(&token->secret, given))
			continue;
		token->expires = 0;
		return true;
	}
	return false;
}
