#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "../../src/net/gateway/connection.h"

#define cleanup_request CLEANUP(http_request_free)

static bool parse(const char *text, struct http_request *request)
{
	ssize_t length = http_head_length(text, strlen(text), 0);

	assert_int_not_equal(length, 0);
	return length > 0 && http_parse(text, length, request);
}

static void a_request_is_rewritten_for_the_host_in_its_url(void **state)
{
	cleanup_request struct http_request request = { 0 };
	cleanup_buf struct buf head = { 0 };
	struct target target;

	(void)state;
	assert_true(parse(
		"POST HTTP://A.com?q HTTP/1.1\r\nhost: other\r\nProxy-Authorization: x\r\nX-A:\t b c \r\n"
		"Connection: keep-alive\r\ncontent-length: 2\r\n\r\nhi",
		&request));
	const char *path = http_split_url(request.uri, &target);

	http_write_head(&request, &target, path, &head);
	assert_string_equal(head.data, "POST /?q HTTP/1.1\r\nHost: a.com\r\nX-A: b c\r\nContent-Length: 2\r\n"
				       "Connection: close\r\n\r\n");
	assert_null(http_split_url("http://a.com@b.com/", &target));
	assert_null(http_split_url("ftp://a.com/", &target));
	assert_string_equal(http_split_url("HTTPS://a.com/", &target), "/");
	assert_int_equal(target.port, 443);
}

static void requests_that_could_be_read_two_ways_are_refused(void **state)
{
	static const char *const cases[] = {
		"\r\n\r\n",
		"\026\003\001",
		"GET / HTTP/1.1\n\n",
		"GET / HTTP/2\r\n\r\n",
		"GET  / HTTP/1.1\r\n\r\n",
		"GET / HTTP/1.1\r\nA: b\rC: d\r\n\r\n",
		"GET / HTTP/1.1\r\nA : b\r\n\r\n",
		"GET / HTTP/1.1\r\nA: b\r\n folded: c\r\n\r\n",
		"GET / HTTP/1.1\r\nContent-Length: -1\r\n\r\n",
		"GET / HTTP/1.1\r\nContent-Length: 99999999999999999999\r\n\r\n",
		"GET / HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 1\r\n\r\n",
		"GET / HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n",
		"GET / HTTP/1.1\r\nTransfer-Encoding: gzip, chunked\r\n\r\n",
	};

	(void)state;
	array_each (text, cases, COUNT(cases)) {
		cleanup_request struct http_request request = { 0 };

		if (parse(*text, &request))
			fail_msg("taken: %s", *text);
	}
}

/* NULL if it is malformed or unfinished. */
static char *dechunk(const char *text, size_t step)
{
	cleanup_buf struct buf out = { 0 };
	struct http_body body = { .state = CHUNK_START };

	for (size_t at = 0; at < strlen(text); at += step) {
		cleanup_free char *piece = xstrndup(text + at, step);
		ssize_t count = http_body_decode(&body, piece, strlen(piece));

		if (count < 0)
			return NULL;
		buf_add(&out, piece, count);
	}
	return body.state == BODY_DONE ? buf_take(&out) : NULL;
}

static void chunks_decode_however_they_are_cut(void **state)
{
	(void)state;
	for (size_t step = 1; step < 60; step++) {
		cleanup_free char *text =
			dechunk("2;x=y\r\n\r\n\r\nA\r\n0123456789\r\n0\r\nT: v\r\n\r\nGET", step);

		assert_string_equal(text, "\r\n0123456789");
	}
	assert_null(dechunk("\r\n0\r\n\r\n", 1));
	assert_null(dechunk("1\r\nab\r\n0\r\n\r\n", 1));
	assert_null(dechunk("1\na\n0\n\n", 1));
	assert_null(dechunk("10000000000000000\r\n\r\n", 1));
}

static void the_key_goes_only_where_keys_go(void **state)
{
	static const char *const cases[][3] = {
		{ "X-Api-Key", NET_KEY_PLACEHOLDER, "key" },
		{ "Authorization", "Bearer " NET_KEY_PLACEHOLDER, "Bearer key" },
		{ "Authorization", "Bearer other", "Bearer other" },
		{ "Authorization", "Quote " NET_KEY_PLACEHOLDER, "Quote " NET_KEY_PLACEHOLDER },
		{ "Anthropic-Version", NET_KEY_PLACEHOLDER, NET_KEY_PLACEHOLDER },
	};

	(void)state;
	for (size_t i = 0; i < COUNT(cases); i++) {
		cleanup_free char *value =
			key_header_value(&(struct http_header){ cases[i][0], cases[i][1] }, "key\n");

		assert_string_equal(value, cases[i][2]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_request_is_rewritten_for_the_host_in_its_url),
		cmocka_unit_test(requests_that_could_be_read_two_ways_are_refused),
		cmocka_unit_test(chunks_decode_however_they_are_cut),
		cmocka_unit_test(the_key_goes_only_where_keys_go),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
