#include "world/state/spare_joints.h"

#include <stdatomic.h>

/* Of its joints only the constraints' addresses and sizes mean anything. */
typedef struct Spare {
    PsJoint *items;
    size_t count, capacity;
} Spare;

/* Its worlds may be on different threads. */
typedef struct PsSpareJoints {
    atomic_size_t users;
    _Atomic(Spare *) spare;
} PsSpareJoints;

static void free_joints(PsJoint *joints, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(joints[i].constraint);
    free(joints);
}

static void destroy(Spare *spare)
{
    if (spare)
        free_joints(spare->items, spare->count);
    free(spare);
}

PsStatus ps_spare_joints_open(PsWorld *world)
{
    if (world->stepper.spare_joints)
        return PS_OK;
    PsSpareJoints *made = world->stepper.spare_joints = malloc(sizeof *made);
    if (!made)
        return PS_NO_MEMORY;
    atomic_init(&made->users, 1);
    atomic_init(&made->spare, NULL);
    return PS_OK;
}

static void take_spare(PsWorld *copy, PsSpareJoints *shared)
{
    shared->users++;
    copy->stepper.spare_joints = shared;
    Spare *spare = atomic_exchange(&shared->spare, NULL);
    if (!spare)
        return;
    copy->state.joints.items = spare->items;
    copy->state.joints.count = spare->count;
    copy->state.joints.capacity = spare->capacity;
    free(spare);
}

PsStatus ps_spare_joints_copy(PsWorld *copy, const PsWorld *original)
{
    size_t count = original->state.joints.count;
    if (original->stepper.spare_joints)
        take_spare(copy, original->stepper.spare_joints);
    while (copy->state.joints.count > count)
        free(copy->state.joints.items[--copy->state.joints.count].constraint);
    PS_TRY(ps_array_reserve(&copy->state.joints, count));
    while (copy->state.joints.count < count)
        copy->state.joints.items[copy->state.joints.count++].constraint = NULL;
    for (size_t i = 0; i < count; i++) {
        PsJoint *joint = &copy->state.joints.items[i];
        PsConstraint *spare = joint->constraint;
        *joint = original->state.joints.items[i];
        if (!joint->alive)
            free(spare);
        else if (!(joint->constraint = ps_constraint_copy(joint->constraint, spare)))
            return PS_NO_MEMORY;
    }
    return PS_OK;
}

void ps_spare_joints_retire(PsWorld *world)
{
    PsSpareJoints *shared = world->stepper.spare_joints;
    Spare own = {world->state.joints.items, world->state.joints.count,
                 world->state.joints.capacity};
    Spare *kept = shared && own.count > 0 ? malloc(sizeof *kept) : NULL;
    if (kept) {
        *kept = own;
        destroy(atomic_exchange(&shared->spare, kept));
    } else {
        free_joints(own.items, own.count);
    }
    if (shared && --shared->users == 0) {
        destroy(shared->spare);
        free(shared);
    }
}
