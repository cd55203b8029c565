#include "bodies/shared_defs.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

const PsBodyDef ps_vacant_def = {0};

typedef struct Holder {
    atomic_size_t users; /* a world and its copies may be on different threads */
    alignas(max_align_t) char bytes[];
} Holder;

static Holder *holder_of(const void *held)
{
    return (Holder *)((const char *)held - offsetof(Holder, bytes));
}

/* `candidate` is null, or held and of the same size. Padding that differs only costs a copy. */
static const void *hold(const void *value, size_t size, const void *candidate)
{
    if (candidate && memcmp(candidate, value, size) == 0) {
        holder_of(candidate)->users++;
        return candidate;
    }
    Holder *holder = malloc(sizeof *holder + size);
    if (!holder)
        return NULL;
    atomic_init(&holder->users, 1);
    return memcpy(holder->bytes, value, size);
}

static void release(const void *held)
{
    if (held && --holder_of(held)->users == 0)
        free(holder_of(held));
}

const PsBodyDef *ps_def_hold(const PsBodyDef *def, const PsBodyDef *neighbour)
{
    PsBodyDef general = *def;
    general.name = NULL;
    general.pose = ps_pose_identity();
    general.velocity = general.angular_velocity = ps_vec3(0, 0, 0);
    general.shapes = NULL;
    if (def->shape_count > 0) {
        general.shapes =
            hold(def->shapes, def->shape_count * sizeof(PsShapeDef),
                 neighbour->shape_count == def->shape_count ? neighbour->shapes : NULL);
        if (!general.shapes)
            return NULL;
    }
    const PsBodyDef *held =
        hold(&general, sizeof general, neighbour == &ps_vacant_def ? NULL : neighbour);
    if (!held || held == neighbour) /* a definition holds its shapes once, for all its users */
        release(general.shapes);
    return held;
}

void ps_def_share(const PsBodyDef *def)
{
    if (def != &ps_vacant_def)
        holder_of(def)->users++;
}

void ps_def_release(const PsBodyDef *def)
{
    if (def == &ps_vacant_def || --holder_of(def)->users > 0)
        return;
    release(def->shapes);
    free(holder_of(def));
}
