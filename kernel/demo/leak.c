/* A leak to practise on: the server remembers every session that it has closed, buffer and all. */
#include "../command.h"
#include "../console.h"
#include "../memory.h"
#include "../report.h"

#include <lull/roots.h>
#include <lull/stats.h>

#define BUFFER_SIZE 40
#define MOST_SESSIONS 200

struct session {
    struct session *next;
    char *buffer;
    uintptr_t statistics[12];
};

struct server {
    struct session *open;
    struct session *closed; /* meant to be the last few */
};

static const struct lull_field session_fields[] = {LULL_REF(struct session, next),
                                                   LULL_REF(struct session, buffer)};
static const struct lull_field server_fields[] = {LULL_REF(struct server, open),
                                                  LULL_REF(struct server, closed)};
static const struct lull_type session_type = {LULL_LAYOUT(struct session, session_fields)};
static const struct lull_type server_type = {LULL_LAYOUT(struct server, server_fields)};

static struct server *server; /* a root slot */

static bool open_session(void)
{
    LULL_STORE(server->open, lull_new(&session_type));
    if (server->open)
        LULL_STORE(server->open->buffer, lull_alloc_data(BUFFER_SIZE));
    return server->open && server->open->buffer;
}

static void close_session(void)
{
    LULL_STORE(server->open->next, server->closed);
    LULL_STORE(server->closed, server->open);
    LULL_STORE(server->open, NULL);
}

/* Takes an eighth of the free memory at most, so that it can be repeated on any board. */
static size_t sessions_to_serve(void)
{
    struct lull_stats stats;
    must_succeed(lull_get_stats(&stats), "reading the statistics");
    const size_t fitting = stats.free / 8 / (sizeof(struct session) + BUFFER_SIZE);
    return fitting < MOST_SESSIONS ? fitting : MOST_SESSIONS;
}

static void demo_leak(struct text arguments)
{
    if (!no_arguments(arguments))
        return;
    if (!server) {
        LULL_STORE(server, must_exist(lull_new(&server_type), "the server"));
        must_succeed(lull_add_root_slots(&server, 1), "adding a root");
    }
    const size_t count = sessions_to_serve();
    size_t served = 0;
    for (; served < count && open_session(); served++)
        close_session();
    print("opened and closed %zu sessions, the last at %p; is their memory back?\n", served,
          (void *)server->closed);
}
COMMAND("demo leak", "plant a leak, or add to it", demo_leak);
