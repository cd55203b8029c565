/* What the archives of several kinds of item have in common. */
#include "world/checkpoint/parts.h"
#include "world/tolerances.h"

void ps_pose_archive(PsPose *pose, const char *name, PsArchive *archive)
{
    ps_archive_begin(archive, name);
    ps_archive_doubles(archive, "position", pose->position.at, 3);
    ps_archive_doubles(archive, "orientation", pose->orientation.at, 4);
    ps_archive_end(archive);
    double norm = ps_quat_dot(pose->orientation, pose->orientation);
    ps_archive_require(
        archive, ps_is_finite(pose->position) && fabs(norm - 1) < PS_ARCHIVED_NORM_TOLERANCE, name);
}

void ps_world_archive_text(PsWorld *world, PsArchive *archive, const char *name, const char **text)
{
    ps_archive_text(archive, name, text);
    if (!ps_archive_is_loading(archive) || !*text)
        return;
    *text = ps_world_intern(world, *text);
    ps_archive_fail(archive, *text ? PS_OK : PS_NO_MEMORY, NULL);
}

void ps_world_restore_name(PsWorld *world, const char *name, PsItem item, PsArchive *archive)
{
    if (ps_archive_is_copying(archive)) /* the tables of names have been copied whole */
        return;
    if (ps_archive_require(archive, ps_world_check_name(world, name, NULL) == PS_OK, "name"))
        ps_archive_fail(archive, ps_world_register(world, name, item), NULL);
}

void ps_world_archive_free_slots(const PsWorld *world, PsIndexArray *slots, size_t slot_count,
                                 PsSlotIsFree *is_free, PsArchive *archive)
{
    ps_archive_index_array(archive, "free_slots", slots);
    if (!ps_archive_is_loading(archive))
        return;
    PS_ARRAY(bool) seen = {0};
    ps_archive_fail(archive, ps_array_resize(&seen, slot_count), NULL);
    ps_archive_fail(archive, ps_array_reserve(slots, slot_count), NULL); /* removal relies on it */
    for (size_t i = 0; i < slots->count; i++) {
        uint32_t slot = slots->items[i];
        if (!ps_archive_require(
                archive, slot < seen.count && !seen.items[slot] && is_free(world, slot), "slots"))
            break;
        seen.items[slot] = true;
    }
    ps_array_free(&seen);
}
