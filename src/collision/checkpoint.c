/* What collision detection must remember for a resumed run to continue bit for bit. */
#include "collision/state.h"
#include "collision/store/faces.h"

static void refuse(PsArchive *archive)
{
    ps_archive_fail(archive, PS_BAD_INPUT, "its contacts do not fit its bodies");
}

static void check_memory(PsArchive *archive, PsStatus status)
{
    if (status != PS_OK)
        ps_archive_fail(archive, status, "out of memory");
}

static bool is_sound(const PsArchive *archive)
{
    return ps_archive_status(archive) == PS_OK;
}

static void archive_collider(PsProxy *proxy, PsCollider *collider, PsArchive *archive)
{
    bool moving = proxy->flags & PS_PROXY_MOVING, changed = proxy->flags & PS_PROXY_CHANGED;
    ps_archive_begin(archive, "collider");
    ps_archive_doubles(archive, "position", collider->pose.position.at, 3);
    ps_archive_doubles(archive, "orientation", collider->pose.orientation.at, 4);
    ps_archive_floats(archive, "low", proxy->reach.low, 3);
    ps_archive_floats(archive, "high", proxy->reach.high, 3);
    ps_archive_flag(archive, "moving", &moving);
    ps_archive_flag(archive, "changed", &changed);
    ps_archive_end(archive);
    if (ps_archive_is_loading(archive)) {
        proxy->flags &= ~PS_PROXY_CHANGED;
        proxy->flags |= (moving ? PS_PROXY_MOVING : 0) | (changed ? PS_PROXY_CHANGED : 0);
        collider->padded = proxy->reach;
    }
}

static void archive_point(PsContactPoint *point, PsArchive *archive)
{
    ps_archive_begin(archive, "point");
    ps_archive_doubles(archive, "first_arm", point->arms[0].at, 3);
    ps_archive_doubles(archive, "second_arm", point->arms[1].at, 3);
    ps_archive_doubles(archive, "separation", &point->separation, 1);
    ps_archive_doubles(archive, "normal_impulse", &point->normal_impulse, 1);
    ps_archive_doubles(archive, "friction_impulse", point->friction_impulse.at, 3);
    ps_archive_doubles(archive, "total_impulse", point->total_impulse.at, 3);
    ps_archive_indices(archive, "feature", &point->feature, 1);
    ps_archive_end(archive);
}

static void archive_patch(PsContactPatch *patch, PsArchive *archive)
{
    PsContact *contact = &patch->contact;
    bool direct = contact->solver == PS_SOLVER_DIRECT;
    ps_archive_begin(archive, "patch");
    ps_archive_indices(archive, "part", &patch->part, 1);
    uint32_t age = patch->age;
    ps_archive_indices(archive, "age", &age, 1);
    patch->age = (uint16_t)age;
    ps_archive_floats(archive, "relative", patch->relative, PS_COUNT_OF(patch->relative));
    ps_archive_flag(archive, "direct", &direct);
    ps_archive_doubles(archive, "normal", contact->normal.at, 3);
    ps_archive_doubles(archive, "surface_velocity", contact->surface_velocity.at, 3);
    PsVec3 friction_impulse = ps_widened(contact->friction_impulse);
    ps_archive_doubles(archive, "friction_impulse", friction_impulse.at, 3);
    contact->friction_impulse = ps_narrowed(friction_impulse);
    ps_archive_doubles(archive, "angular_impulse", contact->angular_impulse.at, 3);
    uint32_t point_count = contact->point_count;
    ps_archive_indices(archive, "points", &point_count, 1);
    contact->point_count = (uint8_t)point_count;
    contact->solver = direct ? PS_SOLVER_DIRECT : PS_SOLVER_ITERATIVE;
    if (point_count < 1 || point_count > PS_MOST_CONTACT_POINTS)
        refuse(archive);
    for (uint32_t k = 0; is_sound(archive) && k < contact->point_count; k++)
        archive_point(&contact->points[k], archive);
    ps_archive_end(archive);
}

/* Opens the pair's group, and gives the number of its patches. */
static size_t begin_pair(PsProxyPair *pair, PsArchive *archive)
{
    size_t patch_count = 0;
    for (const PsContactPatch *patch = pair->patches; patch; patch = patch->next)
        patch_count++;
    ps_archive_begin(archive, "pair");
    ps_archive_indices(archive, "colliders", pair->colliders, 2);
    ps_archive_floats(archive, "clearance", &pair->clearance, 1);
    uint32_t axis = pair->cache.axis;
    ps_archive_indices(archive, "axis", &axis, 1);
    pair->cache.axis = (uint16_t)axis;
    return ps_archive_count(archive, "patches", patch_count);
}

static void save_pairs(PsCollision *collision, PsArchive *archive)
{
    size_t count = 0;
    for (size_t i = 0; i < collision->pairs.count; i++)
        count += (collision->pairs.items[i].flags & PS_PAIR_NEAR) != 0;
    ps_archive_count(archive, "pairs", count);
    for (size_t i = 0; i < collision->pairs.count; i++) {
        PsProxyPair *pair = &collision->pairs.items[i];
        if (!(pair->flags & PS_PAIR_NEAR))
            continue;
        begin_pair(pair, archive);
        for (PsContactPatch *patch = pair->patches; patch; patch = patch->next)
            archive_patch(patch, archive);
        ps_archive_end(archive);
    }
}

static void load_patch(PsCollision *collision, PsProxyPair *pair, PsArchive *archive)
{
    PsContactPatch patch = {0};
    archive_patch(&patch, archive);
    if (!is_sound(archive))
        return;
    for (int side = 0; side < 2; side++)
        patch.contact.bodies[side] = collision->proxies.items[pair->colliders[side]].body;
    const PsProxy *proxies = collision->proxies.items;
    patch.contact.scale =
        (float)ps_pair_scale(&proxies[pair->colliders[0]], &proxies[pair->colliders[1]]);
    const PsCollider *colliders = collision->colliders.items;
    ps_combine_materials(&colliders[pair->colliders[0]].shape->material,
                         &colliders[pair->colliders[1]].shape->material, &patch.contact);
    patch.contact.face_share = ps_face_share(
        &colliders[pair->colliders[0]], &colliders[pair->colliders[1]], patch.contact.point_count);
    check_memory(archive, ps_patches_append(collision, pair, &patch));
}

static void load_pairs(PsCollision *collision, PsArchive *archive)
{
    size_t count = ps_archive_count(archive, "pairs", 0);
    uint64_t last_key = 0;
    for (size_t i = 0; i < count && is_sound(archive); i++) {
        PsProxyPair pair = {.flags = PS_PAIR_NEAR};
        size_t patch_count = begin_pair(&pair, archive);
        if (pair.colliders[0] >= pair.colliders[1] ||
            pair.colliders[1] >= collision->colliders.count || ps_key_of_pair(&pair) <= last_key)
            refuse(archive);
        last_key = ps_key_of_pair(&pair);
        for (size_t k = 0; k < patch_count && is_sound(archive); k++)
            load_patch(collision, &pair, archive);
        ps_archive_end(archive);
        if (is_sound(archive))
            check_memory(archive, ps_array_push(&collision->pairs, pair));
    }
}

static void archive_touches(PsCollision *collision, const PsBodies *bodies, PsArchive *archive)
{
    PsTouchArray *touches = &collision->touches;
    size_t count = ps_archive_count(archive, "touches", touches->count);
    check_memory(archive, ps_array_resize(touches, count));
    check_memory(archive, ps_array_reserve(&collision->ended_touches, count));
    for (size_t i = 0; i < touches->count && is_sound(archive); i++) {
        PsTouch *touch = &touches->items[i];
        ps_archive_begin(archive, "touch");
        ps_archive_indices(archive, "bodies", touch->bodies, 2);
        ps_archive_flag(archive, "sensor", &touch->sensor);
        ps_archive_end(archive);
        for (int side = 0; side < 2; side++) {
            uint32_t body = touch->bodies[side];
            bool alive = body < bodies->states.count && bodies->states.items[body].alive;
            touch->names[side] = alive ? bodies->records.items[body].name : NULL;
            if (!touch->names[side])
                refuse(archive);
        }
    }
}

static void forget_everything(PsCollision *collision)
{
    for (size_t i = 0; i < collision->pairs.count; i++)
        ps_patches_release(collision, &collision->pairs.items[i]);
    collision->pairs.count = collision->contacts.count = collision->tracked.count = 0;
    collision->proxies.count = collision->colliders.count = 0;
    collision->current.count = collision->touches.count = collision->ended_touches.count = 0;
    collision->layout_stale = true;
}

static PsStatus copy_pairs(PsCollision *copy, const PsCollision *original)
{
    PS_TRY(ps_array_reserve(&copy->pairs, original->pairs.count));
    for (size_t i = 0; i < original->pairs.count; i++) {
        const PsProxyPair *from = &original->pairs.items[i];
        PsProxyPair *pair = &copy->pairs.items[copy->pairs.count++];
        *pair = *from;
        pair->patches = NULL;
        for (const PsContactPatch *patch = from->patches; patch; patch = patch->next)
            PS_TRY(ps_patches_append(copy, pair, patch));
        for (PsContactPatch *patch = pair->patches; patch; patch = patch->next)
            patch->contact.is_packed = false;
        pair->flags = from->flags;
    }
    return ps_patches_list_contacts(copy);
}

/* With the padded boxes and the trees, so that the copy's first pass need not search for every
 * pair. Its bodies share their shapes with the original's. */
static PsStatus copy_everything(PsCollision *copy, const PsCollision *original)
{
    copy->layout_stale = original->layout_stale;
    copy->trees_stale = original->trees_stale;
    copy->has_removed_pairs = original->has_removed_pairs;
    copy->changed = original->changed;
    copy->has_sensors = original->has_sensors;
    copy->has_restitution = original->has_restitution;
    copy->tolerance = original->tolerance;
    PS_TRY(ps_array_copy(&copy->tracked, &original->tracked));
    PS_TRY(ps_array_copy(&copy->proxies, &original->proxies));
    PS_TRY(ps_array_copy(&copy->colliders, &original->colliders));
    PS_TRY(ps_exclusions_copy(&copy->exclusions, &original->exclusions));
    PS_TRY(ps_tree_copy(&copy->static_tree, &original->static_tree));
    PS_TRY(ps_tree_copy(&copy->moving_tree, &original->moving_tree));
    PS_TRY(ps_array_copy(&copy->touches, &original->touches));
    /* Removing a body relies on this room. */
    PS_TRY(ps_array_reserve(&copy->ended_touches,
                            original->touches.count + original->ended_touches.count));
    PS_TRY(ps_array_copy(&copy->ended_touches, &original->ended_touches));
    return copy_pairs(copy, original);
}

void ps_collision_archive(PsCollision *collision, const PsBodies *bodies, PsArchive *archive)
{
    bool loading = ps_archive_is_loading(archive);
    if (loading)
        forget_everything(collision);
    const PsCollision *original = ps_archive_original(archive, "original", collision);
    if (original) {
        if (loading)
            check_memory(archive, copy_everything(collision, original));
        return;
    }
    check_memory(archive, ps_colliders_lay_out(collision, bodies));
    ps_archive_begin(archive, "collision");
    if (ps_archive_count(archive, "colliders", collision->colliders.count) !=
        collision->colliders.count)
        refuse(archive);
    ps_archive_flag(archive, "changed", &collision->changed);
    for (size_t i = 0; i < collision->colliders.count && is_sound(archive); i++)
        archive_collider(&collision->proxies.items[i], &collision->colliders.items[i], archive);
    if (loading)
        load_pairs(collision, archive);
    else
        save_pairs(collision, archive);
    archive_touches(collision, bodies, archive);
    ps_archive_end(archive);
    if (loading && is_sound(archive)) {
        check_memory(archive, ps_broad_phase_build_trees(collision));
        check_memory(archive, ps_patches_list_contacts(collision));
    }
}
