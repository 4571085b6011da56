#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "../../src/containers/inside.h"
#include "box/proc.h"

static void check_map(const char *ours, unsigned own, const char *expected, long long spare)
{
	CLEANUP(id_map_free) struct id_map map = { 0 };

	id_map_make(ours, own, &map);
	assert_string_equal(buf_text(&map.text), expected);
	assert_int_equal(map.spare, spare);
}

static void a_containers_root_is_the_user_and_no_id_is_the_boxs_root(void **state)
{
	(void)state;
	check_map(
		"         0          0       1000\n      1000       1000          1\n      1001       1001      64535\n",
		1000, "0 1000 1\n1 1 999\n1000 1001 64535\n", 65534);
	check_map("0 0 65536\n70000 70000 1\n", 70000, "0 70000 1\n1 1 65535\n", 65535);
	check_map("0 0 10\n", 5, "0 5 1\n1 1 4\n5 6 4\n", 8);
	check_map("0 0 1\n1 1 1\n2 2 8\n", 1, "0 1 1\n1 2 8\n", 8);
}

static void no_variable_of_the_hosts_leads_to_another_daemon(void **state)
{
	cleanup_strv struct strv env = { 0 }, changes = { 0 };

	(void)state;
	strv_split(&env, "DOCKER_HOST=tcp://host DOCKER_CONTEXT=far CONTAINER_HOST=ssh://host", " ");
	strv_add(&changes, "PATH=/mine");
	containers_environment(&changes);
	strv_each (change, &changes)
		proc_env_change(&env, *change);
	assert_string_equal(proc_env_value(&env, "DOCKER_HOST"), "unix:///run/docker.sock");
	assert_null(proc_env_value(&env, "DOCKER_CONTEXT"));
	assert_null(proc_env_value(&env, "CONTAINER_HOST"));
	assert_string_equal(proc_env_value(&env, "PATH"), CONTAINERS_BIN ":/mine");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_containers_root_is_the_user_and_no_id_is_the_boxs_root),
		cmocka_unit_test(no_variable_of_the_hosts_leads_to_another_daemon),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
