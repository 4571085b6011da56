/* Not libcurl's, which before 8.14 does not encode the path again, and so signs a model's id wrongly. */
#include "sigv4.h"

#include <ctype.h>
#include <nettle/base16.h>
#include <nettle/hmac.h>
#include <string.h>

#define ALGORITHM "AWS4-HMAC-SHA256"
#define DATE_LENGTH 8

static char *hexadecimal(const uint8_t digest[SHA256_DIGEST_SIZE])
{
	char text[BASE16_ENCODE_LENGTH(SHA256_DIGEST_SIZE)];

	base16_encode_update(text, SHA256_DIGEST_SIZE, digest);
	return xstrndup(text, sizeof(text));
}

char *sha256_text(const struct buf *bytes)
{
	uint8_t digest[SHA256_DIGEST_SIZE];
	struct sha256_ctx context;

	sha256_init(&context);
	sha256_update(&context, bytes->length, (const uint8_t *)buf_text(bytes));
	sha256_digest(&context, sizeof(digest), digest);
	return hexadecimal(digest);
}

static void hmac(const void *key, size_t length, const char *text, uint8_t digest[SHA256_DIGEST_SIZE])
{
	struct hmac_sha256_ctx context;

	hmac_sha256_set_key(&context, length, key);
	hmac_sha256_update(&context, strlen(text), (const uint8_t *)text);
	hmac_sha256_digest(&context, SHA256_DIGEST_SIZE, digest);
}

static char *canonical_digest(const struct sigv4_request *request, const char *stamp, const char *names)
{
	cleanup_free char *body = sha256_text(request->body);
	cleanup_buf struct buf text = { 0 };

	buf_puts(&text, "POST\n");
	for (const unsigned char *byte = (const unsigned char *)request->path; *byte; byte++)
		buf_printf(&text, isalnum(*byte) || strchr("/-._~", *byte) ? "%c" : "%%%02X", *byte);
	buf_printf(&text, "\n\nhost:%s\nx-amz-date:%s\n", request->host, stamp);
	if (request->session_token)
		buf_printf(&text, "x-amz-security-token:%s\n", request->session_token);
	buf_printf(&text, "\n%s\n%s", names, body);
	return sha256_text(&text);
}

void sigv4_sign(const struct sigv4_request *request, struct strv *headers)
{
	const char *names =
		request->session_token ? "host;x-amz-date;x-amz-security-token" : "host;x-amz-date";
	uint8_t key[SHA256_DIGEST_SIZE];
	char stamp[32];

	strftime(stamp, sizeof(stamp), "%Y%m%dT%H%M%SZ", gmtime_r(&request->time, &(struct tm){ 0 }));
	cleanup_free char *date = xstrndup(stamp, DATE_LENGTH), *secret = xformat("AWS4%s", request->secret);
	cleanup_free char *scope = xformat("%s/%s/%s/aws4_request", date, request->region, request->service);
	cleanup_free char *digest = canonical_digest(request, stamp, names);
	cleanup_free char *text = xformat(ALGORITHM "\n%s\n%s\n%s", stamp, scope, digest);
	const char *const steps[] = { request->region, request->service, "aws4_request", text };

	hmac(secret, strlen(secret), date, key);
	array_each (step, steps, COUNT(steps))
		hmac(key, sizeof(key), *step, key);
	cleanup_free char *signature = hexadecimal(key);

	strv_addf(headers, "Authorization: " ALGORITHM " Credential=%s/%s, SignedHeaders=%s, Signature=%s",
		  request->key_id, scope, names, signature);
	strv_addf(headers, "X-Amz-Date: %s", stamp);
	if (request->session_token)
		strv_addf(headers, "X-Amz-Security-Token: %s", request->session_token);
}
