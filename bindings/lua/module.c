/* require("likwid_auto"). Groups, events, metrics and threads count from 1; CPUs keep the OS's numbers. */
#include <lauxlib.h>
#include <likwid.h>
#include <limits.h>

#include "bindings/lua/tables.h"

enum { most_cpus = 8192 };

/* Converts a 1-based argument to the C API's 0-based index. A value out of range becomes INT_MAX, which the API
 * refuses. */
static int index_at(lua_State* lua, int argument) {
    const lua_Integer position = luaL_checkinteger(lua, argument);
    return position >= 1 && position <= INT_MAX ? (int)(position - 1) : INT_MAX;
}

/* Pushes `result + offset`. For a negative result it follows Lua's convention for failure: nil, a message and the C
 * error value. */
static int push_result(lua_State* lua, int result, int offset) {
    if (result >= 0) {
        lua_pushinteger(lua, result + offset);
        return 1;
    }
    lua_pushnil(lua);
    lua_pushstring(lua, strerror(-result));
    lua_pushinteger(lua, result);
    return 3;
}

static int push_status(lua_State* lua, int status) { return push_result(lua, status, 0); }

static int push_id(lua_State* lua, int id) { return push_result(lua, id, 1); }

static int push_number(lua_State* lua, double value) {
    lua_pushnumber(lua, value);
    return 1;
}

static int push_text(lua_State* lua, const char* text) {
    lua_pushstring(lua, text);
    return 1;
}

static int cpus_of_expression(lua_State* lua) {
    int cpus[most_cpus];
    const int count = cpustr_to_cpulist(luaL_checkstring(lua, 1), cpus, most_cpus);
    if (count == 0) return push_status(lua, -EINVAL);
    push_integers(lua, cpus, count);
    return 1;
}

static int init(lua_State* lua) {
    int cpus[most_cpus];
    luaL_checktype(lua, 1, LUA_TTABLE);
    const lua_Unsigned count = lua_rawlen(lua, 1);
    luaL_argcheck(lua, count <= most_cpus, 1, "too many CPUs");
    for (int i = 0; i < (int)count; ++i) {
        int is_integer = 0;
        lua_rawgeti(lua, 1, i + 1);
        const lua_Integer cpu = lua_tointegerx(lua, -1, &is_integer);
        luaL_argcheck(lua, is_integer && cpu >= 0 && cpu < most_cpus, 1, "expected a list of CPU numbers");
        cpus[i] = (int)cpu;
        lua_pop(lua, 1);
    }
    return push_status(lua, perfmon_init((int)count, cpus));
}

static int finalize(lua_State* lua) {
    perfmon_finalize();
    return push_status(lua, 0);
}

static int add_event_set(lua_State* lua) { return push_id(lua, perfmon_addEventSet(luaL_optstring(lua, 1, NULL))); }

#define NO_INDEX
#define ONE_INDEX index_at(lua, 1)
#define TWO_INDICES ONE_INDEX, index_at(lua, 2)
#define THREE_INDICES TWO_INDICES, index_at(lua, 3)

/* The perfmon functions that take only indices: name, arguments, and how the result is returned. */
#define FORWARDED(X)                              \
    X(setupCounters, ONE_INDEX, push_status)      \
    X(switchActiveGroup, ONE_INDEX, push_status)  \
    X(startCounters, NO_INDEX, push_status)       \
    X(stopCounters, NO_INDEX, push_status)        \
    X(readCounters, NO_INDEX, push_status)        \
    X(getNumberOfGroups, NO_INDEX, push_status)   \
    X(getNumberOfThreads, NO_INDEX, push_status)  \
    X(getIdOfActiveGroup, NO_INDEX, push_id)      \
    X(getNumberOfEvents, ONE_INDEX, push_status)  \
    X(getNumberOfMetrics, ONE_INDEX, push_status) \
    X(getResult, THREE_INDICES, push_number)      \
    X(getLastResult, THREE_INDICES, push_number)  \
    X(getMetric, THREE_INDICES, push_number)      \
    X(getLastMetric, THREE_INDICES, push_number)  \
    X(getTimeOfGroup, ONE_INDEX, push_number)     \
    X(getLastTimeOfGroup, ONE_INDEX, push_number) \
    X(getGroupName, ONE_INDEX, push_text)         \
    X(getEventName, TWO_INDICES, push_text)       \
    X(getCounterName, TWO_INDICES, push_text)     \
    X(getMetricName, TWO_INDICES, push_text)

#define DEFINE(name, arguments, push) \
    static int call_##name(lua_State* lua) { return push(lua, perfmon_##name(arguments)); }
FORWARDED(DEFINE)

#define REGISTER(name, arguments, push) {#name, call_##name},

__attribute__((visibility("default"))) int luaopen_likwid_auto(lua_State* lua) {
    static const luaL_Reg functions[] = {
        {"getCpuInfo", push_cpu_info},
        {"getCpuTopology", push_cpu_topology},
        {"getNumaInfo", push_numa_topology},
        {"getAffinityInfo", push_affinity_domains},
        {"getPowerInfo", push_power_info},
        {"cpustr_to_cpulist", cpus_of_expression},
        {"init", init},
        {"finalize", finalize},
        {"addEventSet", add_event_set},
        FORWARDED(REGISTER){NULL, NULL},
    };
    luaL_newlib(lua, functions);
    return 1;
}
