/* Takes the secrets out of Maven's settings, and out of the variables that hold options for Java. */
#include <string.h>

#include "judge.h"

#define SPACES " \t\r\n"
#define CDATA "<![CDATA["

const char *const secret_java_variables[] = {
	"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "JAVA_OPTS", "MAVEN_OPTS",
	"GRADLE_OPTS",	     "SBT_OPTS",	 "ANT_OPTS",	  NULL,
};

static size_t option_length(const char *text)
{
	size_t length = 0;

	for (char quote = 0; text[length] && (quote || !strchr(SPACES, text[length])); length++)
		if (text[length] == quote)
			quote = 0;
		else if (!quote && strchr("\"'", text[length]))
			quote = text[length];
	return length;
}

static bool is_secret_option(const char *option)
{
	const char *key = option + strspn(option, "\"'"), *sign = strchr(key, '=');

	key += str_starts(key, "-D") ? strlen("-D") : 0;
	return judge_holds_secret(key) || (sign && judge_setting(key, (size_t)(sign - key), sign + 1));
}

char *secret_java_options(const char *options, bool only_trust)
{
	cleanup_strv struct strv kept = { 0 };
	bool is_announced = false;

	while (*(options += strspn(options, SPACES))) {
		cleanup_free char *option = xstrndup(options, option_length(options));
		bool announces = *option == '-' && !strchr(option, '=') && judge_key(option, strlen(option));

		if (!is_announced && !announces && !is_secret_option(option) &&
		    (!only_trust || strstr(option, "-Djavax.net.ssl.trustStore")))
			strv_add(&kept, option);
		is_announced = announces;
		options += strlen(option);
	}
	return strv_join(&kept, " ");
}

/* The end of an element's text, with any comments and CDATA in it; NULL if one of those stays open. */
static const char *text_end(const char *text)
{
	while (text && *(text = strchrnul(text, '<')) &&
	       (str_starts(text, CDATA) || str_starts(text, "<!--")))
		text = strstr(text, str_starts(text, CDATA) ? "]]>" : "-->");
	return text;
}

/* A header's <value> is often a token, and so is a server's <username>, if it is long. */
static bool is_secret_element(const char *name, const char *text, size_t size)
{
	size_t length = secret_word_length(name);
	cleanup_free char *value = xstrndup(text, size);

	if (str_starts(value, "${") && str_ends(value, "}") && !strstr(value, ":-"))
		return false;
	return value[strspn(value, SPACES)] && (str_starts(name, "value>") || judge_key(name, length)) &&
	       !str_equal(value, "true") && !str_equal(value, "false");
}

/* Comments go too: old passwords are left in them. */
bool clean_xml(const char *text, struct buf *clean)
{
	cleanup_buf struct buf kept = { 0 };
	const char *start = text + strspn(text, SPACES);

	if (*start && *start != '<')
		return false;
	while (*text) {
		if (str_starts(text, "<!--")) {
			if (!(text = strstr(text, "-->")))
				return false;
			text += strlen("-->");
			continue;
		}
		const char *tag = text, *end = *tag == '<' ? strchr(tag, '>') : strchrnul(tag, '<') - 1;
		const char *after = end && *tag == '<' ? text_end(end + 1) : end;

		if (!after)
			return false;
		text = end + 1;
		buf_add(&kept, tag, (size_t)(text - tag));
		if (*tag == '<' && end[-1] != '/' &&
		    is_secret_element(tag + 1, text, (size_t)(after - text))) {
			buf_puts(&kept, WITHHELD);
			text = after;
		}
	}
	judge_text(buf_text(&kept), clean);
	return true;
}
