#include "http.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define HEADER_LIMIT 256

static const char *const own_headers[] = {
	"connection", "content-length",	   "host",    "keep-alive", "proxy-authorization", "proxy-connection",
	"te",	      "transfer-encoding", "upgrade",
};

ssize_t http_head_length(const char *data, size_t length, size_t from)
{
	for (size_t i = from; i < length; i++) {
		unsigned char byte = data[i];

		/* A lone CR or LF ends a line for some servers and not for others. */
		if ((byte == '\n') != (i > 0 && data[i - 1] == '\r') ||
		    (iscntrl(byte) && !strchr("\t\r\n", byte)) || !byte)
			return -1;
		if (byte == '\n' && i >= 3 && data[i - 2] == '\n')
			return i + 1;
	}
	return 0;
}

static bool is_token(const char *text)
{
	for (const char *at = text; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr("!#$%&'*+-.^_`|~", *at))
			return false;
	return *text;
}

static char *take_line(char **rest)
{
	char *line = strsep(rest, "\r");

	if (*rest)
		(*rest)++;
	return line;
}

static bool parse_request_line(char *line, struct http_request *request)
{
	request->method = strsep(&line, " ");
	request->uri = strsep(&line, " ");
	request->is_1_0 = str_equal(line, "HTTP/1.0");
	return (request->is_1_0 || str_equal(line, "HTTP/1.1")) && is_token(request->method) &&
	       *request->uri && !strchr(request->uri, '\t');
}

static bool parse_header(char *line, struct http_request *request)
{
	const char *name = strsep(&line, ":");

	if (!line || !is_token(name) || request->header_count == HEADER_LIMIT)
		return false;
	line += strspn(line, " \t");
	for (size_t end = strlen(line); end > 0 && isblank((unsigned char)line[end - 1]); end--)
		line[end - 1] = '\0';
	*array_push(request->headers, request->header_count) = (struct http_header){ name, line };
	return true;
}

/* Two statements of a body's length are how one request is smuggled inside another. */
static bool parse_framing(struct http_request *request)
{
	size_t statements = 0;
	long long length;

	array_each (header, request->headers, request->header_count) {
		if (strcasecmp(header->name, "content-length") == 0) {
			if (!str_to_number(header->value, 0, INT64_MAX, &length))
				return false;
			request->body = (struct http_body){ .state = length ? BODY_PLAIN : BODY_DONE,
							    .left = length };
			statements++;
		} else if (strcasecmp(header->name, "transfer-encoding") == 0) {
			if (strcasecmp(header->value, "chunked") != 0)
				return false;
			request->body.state = CHUNK_START;
			statements++;
		}
	}
	return statements <= 1;
}

bool http_parse(const char *head, size_t length, struct http_request *request)
{
	char *rest = request->text = xstrndup(head, length);

	if (!parse_request_line(take_line(&rest), request))
		return false;
	for (char *line; (line = take_line(&rest)) && *line;)
		if (!parse_header(line, request))
			return false;
	return parse_framing(request);
}

void http_request_free(struct http_request *request)
{
	free(request->text);
	free(request->headers);
	*request = (struct http_request){ 0 };
}

const char *http_header(const struct http_request *request, const char *name)
{
	array_each (header, request->headers, request->header_count)
		if (strcasecmp(header->name, name) == 0)
			return header->value;
	return NULL;
}

bool http_is_own_header(const char *name)
{
	array_each (own, own_headers, COUNT(own_headers))
		if (strcasecmp(*own, name) == 0)
			return true;
	return false;
}

bool http_is_tls_url(const char *url)
{
	return strncasecmp(url, "https://", strlen("https://")) == 0;
}

const char *http_split_url(const char *url, struct target *target)
{
	bool is_tls = http_is_tls_url(url);
	const char *scheme = is_tls ? "https://" : "http://";

	if (strncasecmp(url, scheme, strlen(scheme)) != 0)
		return NULL;
	url += strlen(scheme);
	size_t length = strcspn(url, "/?");
	cleanup_free char *authority = xstrndup(url, length);

	if (!target_parse(authority, target))
		return NULL;
	if (!target->port)
		target->port = is_tls ? 443 : 80;
	return url + length;
}

void http_write_head(const struct http_request *request, const struct target *target, const char *path,
		     struct buf *out)
{
	cleanup_free char *authority = target_format(target);
	const char *upgrade = http_header(request, "upgrade");

	if (target->port == 80)
		*strrchr(authority, ':') = '\0';
	buf_printf(out, "%s %s%s HTTP/1.%d\r\nHost: %s\r\n", request->method, *path == '/' ? "" : "/", path,
		   !request->is_1_0, authority);
	array_each (header, request->headers, request->header_count)
		if (!http_is_own_header(header->name))
			buf_printf(out, "%s: %s\r\n", header->name, header->value);
	if (request->body.state == CHUNK_START)
		buf_puts(out, "Transfer-Encoding: chunked\r\n");
	else if (http_header(request, "content-length"))
		buf_printf(out, "Content-Length: %llu\r\n", (unsigned long long)request->body.left);
	if (upgrade)
		buf_printf(out, "Upgrade: %s\r\n", upgrade);
	/* The client's next request may be for another host, so it must come on another connection. */
	buf_printf(out, "Connection: %sclose\r\n\r\n", upgrade ? "upgrade, " : "");
}

bool http_word_is_among(const char *text, const char *const *list, size_t count)
{
	array_each (item, list, count)
		if (strcasecmp(*item, text) == 0)
			return true;
	return false;
}
