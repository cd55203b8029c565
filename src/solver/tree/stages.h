/* The stages of a substep, by the file that has them, and what they share. These files are kernels:
 * each is compiled for the baseline and for AVX2, so each copy has names of its own.
 *
 * Private to solver/tree/. */
#ifndef PS_SOLVER_TREE_STAGES_H
#define PS_SOLVER_TREE_STAGES_H

#include "math/simd.h"
#include "solver/tree/island.h"

#define ps_forest_read PS_KERNEL(ps_forest_read)
#define ps_forest_move PS_KERNEL(ps_forest_move)
#define ps_forest_move_on PS_KERNEL(ps_forest_move_on)
#define ps_forest_place_middle PS_KERNEL(ps_forest_place_middle)
#define ps_forest_place_end PS_KERNEL(ps_forest_place_end)
#define ps_forest_write_poses PS_KERNEL(ps_forest_write_poses)
#define ps_forest_write_velocities PS_KERNEL(ps_forest_write_velocities)
#define ps_forest_find_velocities PS_KERNEL(ps_forest_find_velocities)
#define ps_forest_factor PS_KERNEL(ps_forest_factor)
#define ps_forest_find_bias PS_KERNEL(ps_forest_find_bias)
#define ps_forest_gather PS_KERNEL(ps_forest_gather)
#define ps_forest_respond PS_KERNEL(ps_forest_respond)
#define ps_forest_clear_rows PS_KERNEL(ps_forest_clear_rows)
#define ps_forest_add_term_row PS_KERNEL(ps_forest_add_term_row)
#define ps_forest_add_touch_row PS_KERNEL(ps_forest_add_touch_row)
#define ps_forest_open_row PS_KERNEL(ps_forest_open_row)
#define ps_forest_add_broken_rows PS_KERNEL(ps_forest_add_broken_rows)
#define ps_forest_solve_rows PS_KERNEL(ps_forest_solve_rows)
#define ps_forest_sweep PS_KERNEL(ps_forest_sweep)
#define ps_forest_factor_locks PS_KERNEL(ps_forest_factor_locks)
#define ps_forest_relax_locks PS_KERNEL(ps_forest_relax_locks)
#define ps_forest_step_subspace PS_KERNEL(ps_forest_step_subspace)
#define ps_forest_set_soft_row PS_KERNEL(ps_forest_set_soft_row)
#define ps_forest_begin_terms PS_KERNEL(ps_forest_begin_terms)
#define ps_forest_sum_springs PS_KERNEL(ps_forest_sum_springs)
#define ps_forest_wake_limit PS_KERNEL(ps_forest_wake_limit)
#define ps_forest_add_term_rows PS_KERNEL(ps_forest_add_term_rows)
#define ps_forest_add_law PS_KERNEL(ps_forest_add_law)
#define ps_forest_revise_forces PS_KERNEL(ps_forest_revise_forces)
#define ps_forest_refresh_terms PS_KERNEL(ps_forest_refresh_terms)
#define ps_forest_close_terms PS_KERNEL(ps_forest_close_terms)
#define ps_forest_begin_touches PS_KERNEL(ps_forest_begin_touches)
#define ps_forest_refresh_touches PS_KERNEL(ps_forest_refresh_touches)
#define ps_forest_add_loaded_touches PS_KERNEL(ps_forest_add_loaded_touches)
#define ps_forest_add_contact_rows PS_KERNEL(ps_forest_add_contact_rows)
#define ps_forest_record_impulses PS_KERNEL(ps_forest_record_impulses)
#define ps_forest_record_step PS_KERNEL(ps_forest_record_step)
#define ps_forest_book_terms PS_KERNEL(ps_forest_book_terms)
#define ps_forest_energy PS_KERNEL(ps_forest_energy)
#define ps_forest_settle PS_KERNEL(ps_forest_settle)
#define ps_forest_correct PS_KERNEL(ps_forest_correct)
#define ps_forest_displace PS_KERNEL(ps_forest_displace)
#define ps_forest_bounce PS_KERNEL(ps_forest_bounce)

PS_INLINE PsBody *ps_link_body(const PsForest *island, const PsLink *link)
{
    return &island->states[link->body];
}

/* A kinematic body's, over the substep. It shows that until the drift, and then its final one. */
static inline PsVelocity ps_forest_mean_velocity(const PsForest *island, const PsBody *body)
{
    if (!island->has_drifted)
        return body->velocity;
    return (PsVelocity){ps_scale(ps_add(body->start.linear, body->velocity.linear), 0.5),
                        ps_scale(ps_add(body->start.angular, body->velocity.angular), 0.5)};
}

/* What the last solve changes the link's velocity by, at its centre of mass. */
PS_INLINE PsSpatial ps_link_response(const PsForest *island, const PsLink *link)
{
    const PsSpatial *response = &island->freedoms.items[link->freedom].response;
    PsSpatial own = {ps_spatial_at(*response, link->middle.center), response->angular};
    if (link->kind == PS_LINK_POINT)
        own.angular = ps_wide_zero();
    return own;
}

/* Over the substep, if no freedom changes its speed. */
PS_INLINE PsSpatial ps_link_mean_coasting(const PsLink *link)
{
    return ps_spatial_add_scaled(link->start, link->coasting, 0.5);
}

PS_INLINE PsSpatial ps_link_momentum(const PsLink *link, PsSpatial velocity)
{
    return (PsSpatial){ps_wide_scale(velocity.linear, link->mass),
                       ps_wide_apply(&link->inertia, velocity.angular)};
}

/* What the last solve changes a point's relative velocity by. */
PS_INLINE PsWide ps_touch_response(const PsForest *island, const PsTouchPoint *touch)
{
    const PsLink *links = island->links.items;
    const PsFreedomState *freedoms = island->freedoms.items;
    return ps_wide_subtract(
        ps_spatial_at(freedoms[links[touch->links[1]].freedom].response, touch->levers[1]),
        ps_spatial_at(freedoms[links[touch->links[0]].freedom].response, touch->levers[0]));
}

/* The relative velocity that the substep ends with. */
PS_INLINE PsWide ps_touch_final_slip(const PsForest *island, const PsTouchPoint *touch)
{
    return ps_wide_add(touch->coasting, ps_touch_response(island, touch));
}

/* ps_contact_separation_at, for the present time. */
PS_INLINE double ps_touch_separation(const PsForest *island, const PsTouchPoint *touch)
{
    const PsContact *contact = touch->contact;
    const PsBody *a = &island->states[contact->bodies[0]], *b = &island->states[contact->bodies[1]];
    PsWide moved = ps_wide_subtract(
        ps_spatial_at((PsSpatial){ps_wide_of(&b->travel), ps_wide_of(&b->turn)}, touch->arms[1]),
        ps_spatial_at((PsSpatial){ps_wide_of(&a->travel), ps_wide_of(&a->turn)}, touch->arms[0]));
    double time = island->problem->time;
    return touch->point->separation + ps_wide_dot(touch->normal, moved) +
           (time - contact->curving.end) *
               (touch->point->drift + touch->point->bend * (time - contact->curving.start) / 2);
}

/* A contact that is to part by a `distance` is near a dead centre if its mobility is below this.
 * Its lever would then change before the links had turned so far. */
PS_INLINE double ps_least_parting_mobility(const PsForest *island, double distance)
{
    return ps_max(distance, 0) * (double)island->link_count / (island->mass * island->size);
}

/* y . z of one of a row's equations, for any z by freedom. */
PS_INLINE double ps_tree_row_dot(const PsTreeRow *row, uint32_t part, const double *z)
{
    PsWide sum = ps_wide_zero();
    for (const PsRowEntry *entry = row->entries; entry < row->end; entry++)
        sum =
            ps_wide_add_product(sum, ps_wide_load(entry->y[part]), ps_wide_load(&z[entry->first]));
    return ps_wide_sum(sum);
}

/* z += y x factor */
PS_INLINE void ps_tree_row_add(const PsTreeRow *row, uint32_t part, double factor, double *z)
{
    for (const PsRowEntry *entry = row->entries, *end = row->end; entry < end; entry++) {
        double *place = &z[entry->first];
        ps_wide_store(
            place, ps_wide_add_scaled(ps_wide_load(place), ps_wide_load(entry->y[part]), factor));
    }
}

/* The same for all three equations. */
PS_INLINE void ps_tree_row_add_three(const PsTreeRow *row, PsWide factors, double *z)
{
    for (const PsRowEntry *entry = row->entries, *end = row->end; entry < end; entry++) {
        PsColumns y = {ps_wide_load(entry->y[0]), ps_wide_load(entry->y[1]),
                       ps_wide_load(entry->y[2])};
        double *place = &z[entry->first];
        ps_wide_store(place, ps_wide_add(ps_wide_load(place), ps_wide_apply(&y, factors)));
    }
}

PS_INLINE double ps_tree_row_miss(const PsTreeRow *row, uint32_t part, const double *z)
{
    return row->speed[part] - row->target[part] + row->compliance[part] * row->impulse[part] +
           ps_tree_row_dot(row, part, z);
}

/* The theta of laws.c, for a damper that takes the impulse `damper` at unit speed from `inertia`.
 */
PS_INLINE double ps_damper_theta(double damper, double inertia)
{
    double z = damper / inertia;
    return 0.5 + z * (z + 2) / (2 * z * (z + 2) + 24);
}

/* 0 for a spring that the substep can follow, and toward 1 beyond that. */
PS_INLINE double ps_spring_dissipation(double stiffness, double inertia, double step,
                                       double fastest)
{
    double spring = stiffness * step * step / 4;
    return spring > fastest * inertia ? 1 - fastest * inertia / spring : 0;
}

/* kinematics.c */

/* The joints' states and speeds, from the bodies. Gives whether something else has moved one. */
bool ps_forest_read(PsForest *island);

/* Moves each joint by `of_speed` x its speed + `of_change` x its change. */
void ps_forest_move(PsForest *island, double of_speed, double of_change);

/* From the middle of the substep to its end. */
void ps_forest_move_on(PsForest *island);

/* These place the links, with their carriers at `time` into the substep, or as they stand. */
void ps_forest_place_middle(PsForest *island, double time);
void ps_forest_place_end(PsForest *island, double time);

/* Gives the bodies the poses of `end`, and the joints their positions. */
void ps_forest_write_poses(PsForest *island);

/* Gives the bodies the velocities of the freedoms' speeds at `end`, on carriers that have their
 * present velocities or those of the start. */
void ps_forest_write_velocities(PsForest *island, bool at_start);

/* Sets the links' `written` to the same at `middle` and the start, and leaves the bodies alone. */
void ps_forest_find_velocities(PsForest *island);

/* dynamics.c */

/* At `middle`, and with or without the freedoms' springs and dampers. */
void ps_forest_factor(PsForest *island, bool with_springs);

/* Sets `coasting` and `needed`, at the speeds v + change / 2. */
void ps_forest_find_bias(PsForest *island);

/* Sets `unconstrained`, from the links' `needed` and the freedoms' `impulse`. `scaled` follows it,
 * and `before` keeps what that was. */
void ps_forest_gather(PsForest *island);

/* Sets the freedoms' `change` and `response` from `scaled`. */
void ps_forest_respond(PsForest *island);

/* rows.c */

/* Starts a problem with no rows and no impulses. */
void ps_forest_clear_rows(PsForest *island);

/* These give an unbounded row with its mobility, and all else zero. */
PsTreeRow *ps_forest_add_term_row(PsForest *island, PsTerm *term);
PsTreeRow *ps_forest_add_touch_row(PsForest *island, PsTouchPoint *touch, PsTreeRowKind kind);

/* Once its equation and first impulse are set. */
void ps_forest_open_row(PsForest *island, PsTreeRow *row);

/* What one problem adds when a row that it left out turns out to be needed. */
typedef struct PsRowMakers {
    void (*limit)(PsForest *island, PsTerm *term);
    void (*touch)(PsForest *island, PsTouchPoint *touch);
    bool displaces; /* its changes are of position, and not of speed */
} PsRowMakers;

/* Adds the rows whose bounds the last response breaks. Gives whether there were any. */
bool ps_forest_add_broken_rows(PsForest *island, const PsRowMakers *makers);

/* Sweeps, responds and adds rows until none is broken. Gives the residual, in m/s. */
double ps_forest_solve_rows(PsForest *island, const PsRowMakers *makers);

/* sweeps.c */

/* Gives the residual, in m/s. */
double ps_forest_sweep(PsForest *island);

/* blocks.c */

typedef struct PsProgress {
    double residual; /* m/s: the largest that a sweep met */
    double square;   /* of its change of the impulses, each weighed by its mobility */
} PsProgress;

void ps_forest_factor_locks(PsForest *island);

/* Gives what the locks that repeat others miss by, in m/s. */
double ps_forest_relax_locks(PsForest *island, PsProgress *progress);

/* False if there are too many equations. */
bool ps_forest_step_subspace(PsForest *island);

/* laws.c */

/* A soft law's row. It parts if it is a limit or a contact. */
typedef struct PsSoftLaw {
    double force, stiffness, damping; /* as in PsTerm */
    double speed;
    bool parts;
} PsSoftLaw;

void ps_forest_set_soft_row(const PsForest *island, PsTreeRow *row, PsSoftLaw law);

/* Before the joints move: notes each term's start. */
void ps_forest_begin_terms(PsForest *island);

/* Sums the laws in the matrix on each freedom, and clears its `change`. */
void ps_forest_sum_springs(PsForest *island);

/* Gives a sleeping limit its term. The side is 0 for the lower one. */
PsTerm *ps_forest_wake_limit(PsForest *island, uint32_t freedom, int side);

void ps_forest_add_term_rows(PsForest *island);
void ps_forest_add_law(PsForest *island, PsTerm *term);

/* After the drift: takes in the forces that have been evaluated again. Gives whether any changed.
 */
bool ps_forest_revise_forces(PsForest *island);

/* After each new bias. */
void ps_forest_refresh_terms(PsForest *island);

/* Sets each term's `impulse` and `end_speed`. False if the solve has to be repeated: one in the
 * matrix has left its bounds and is to be a row, or friction has a new load. */
bool ps_forest_close_terms(PsForest *island);

/* contacts.c */

/* Once the links are at `middle`. */
void ps_forest_begin_touches(PsForest *island);
void ps_forest_refresh_touches(PsForest *island);
void ps_forest_add_loaded_touches(PsForest *island);
void ps_forest_add_contact_rows(PsForest *island, PsTouchPoint *touch);

/* record.c */

/* Adds the last solve's impulses to the joints' loads and the contacts' and rows' totals. */
void ps_forest_record_impulses(PsForest *island);

/* The same for a whole substep, with the next one's first guesses and the work. */
void ps_forest_record_step(PsForest *island);

/* Once the constraints are measured at the end. */
void ps_forest_book_terms(PsForest *island);

/* J in its bodies and springs. */
double ps_forest_energy(const PsForest *island);

/* corrections.c */

/* Fits the joints' positions and speeds to bodies that were moved or pushed from outside. */
void ps_forest_settle(PsForest *island);

/* Post-stabilization, and the closing of loops. */
void ps_forest_correct(PsForest *island);

/* Displaces the joints by `factor` times the last response, and the bodies with them. */
void ps_forest_displace(PsForest *island, double factor);

/* bounce.c */

/* Plays out the next impact of the substep just solved, if there is one. The bodies are then where
 * a substep from their new velocities has to start. */
bool ps_forest_bounce(PsForest *island);

#endif
