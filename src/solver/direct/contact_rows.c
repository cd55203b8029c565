/* The rows of a contact: for each point a normal and Coulomb's friction, and rolling friction. */
#include "solver/direct/row_writer.h"
#include "solver/direct/tolerances.h"
#include "solver/soft_contacts.h"

typedef struct Gathering {
    const PsIslandTask *task;
    PsContactBlock *entry;
    PsRowWriter writer;
    PsVec3 span; /* from the first centre of mass to the second, by way of the points */
    bool is_direct;
    PsSoftLaw spring; /* if its materials are soft */
} Gathering;

static bool is_soft(const PsProblem *problem, const PsContact *contact)
{
    return ps_contact_stiffness(problem, contact) < INFINITY;
}

static double separation_now(const PsProblem *problem, const PsContact *contact,
                             const PsContactPoint *point)
{
    return ps_contact_separation_at(contact, point, problem->bodies->states.items, problem->time);
}

static double correctable_overlap(const PsProblem *problem, const PsContact *contact,
                                  double separation)
{
    return ps_clamp(-separation - ps_contact_slop(problem, contact), 0,
                    problem->contact_correction.largest[PS_LINEAR]);
}

static bool is_post_stabilized(const PsProblem *problem, const PsContact *contact)
{
    return problem->contact_correction.method != PS_BAUMGARTE && !is_soft(problem, contact);
}

bool ps_contact_needs_stabilizing(const PsIslandTask *task, const PsContact *contact)
{
    const PsProblem *problem = task->problem;
    if (!is_post_stabilized(problem, contact))
        return false;
    for (uint32_t k = 0; k < contact->point_count; k++) {
        double separation = separation_now(problem, contact, &contact->points[k]);
        if (-separation > ps_contact_slop(problem, contact) + PS_TOUCHING_GAP * task->island->size)
            return true;
    }
    return false;
}

/* The speed, or in stabilizing the distance, by which an overlap is to shrink. */
static double recovery(const PsIslandTask *task, const PsContact *contact, double separation)
{
    const PsProblem *problem = task->problem;
    double step = problem->step;
    double most_speed = problem->settings->max_depenetration_speed;
    if (task->phase == PS_PHASE_STABILIZE) {
        /* A budget of passes lets contacts sink a little. Room for that saves the next solves. */
        double room = ps_island_is_budgeted(task->island)
                          ? PS_SINKING_ROOM * ps_contact_slop(problem, contact)
                          : 0;
        return ps_min(correctable_overlap(problem, contact, separation - room), most_speed * step);
    }
    double overlap = correctable_overlap(problem, contact, separation);
    if (overlap == 0)
        return 0;
    if (problem->contact_correction.method != PS_BAUMGARTE)
        return 0;
    double rate = problem->contact_correction.rate[PS_LINEAR];
    if (task->phase == PS_PHASE_POSITION)
        rate = ps_baumgarte_share(rate, step) / step;
    return ps_min(overlap * rate, most_speed);
}

/* The force is -stiffness x (separation one step on) - damping x speed, for half a step. */
static void set_soft_normal_rhs(const PsProblem *problem, PsIslandRow *row, double separation)
{
    const PsDirectSettings *settings = &problem->settings->direct;
    double damping = settings->contact_damping < INFINITY ? settings->contact_damping : 0;
    double resistance = settings->contact_stiffness * problem->step + damping;
    if (resistance == 0) {
        row->upper = 0;
        return;
    }
    row->compliance = 2 / (problem->step * resistance);
    if (separation < 0)
        row->target = -settings->contact_stiffness * separation / resistance;
}

static void set_normal_rhs(const Gathering *gathering, PsIslandRow *row, double separation)
{
    const PsIslandTask *task = gathering->task;
    row->lower = 0;
    if (separation > 0 && task->phase == PS_PHASE_POSITION)
        row->target = -separation / task->problem->step;
    if (separation > 0 && task->phase == PS_PHASE_STABILIZE)
        row->target = -separation;
    if (gathering->entry->contact->is_soft) {
        row->compliance = gathering->spring.compliance;
        row->target += ps_soft_recovery(&gathering->spring, separation);
    } else if (is_soft(task->problem, gathering->entry->contact))
        set_soft_normal_rhs(task->problem, row, separation);
    else if (separation < 0)
        row->target = recovery(task, gathering->entry->contact, separation);
}

static PsIslandRow *add_point_row(Gathering *gathering, PsVec3 arm, PsVec3 direction)
{
    PsJacobian jacobians[2] = {{ps_negate(direction), ps_cross(direction, arm)},
                               {direction, ps_cross(ps_subtract(arm, gathering->span), direction)}};
    return ps_write_row(&gathering->writer, jacobians);
}

/* Judged by the velocities before the substep, so that both of its phases agree. */
static double choose_friction(const PsIslandTask *task, const PsContact *contact,
                              const PsContactPoint *point)
{
    if (contact->static_friction == contact->friction)
        return contact->friction;
    PsVec3 velocities[2];
    for (int k = 0; k < 2; k++) {
        const PsBody *body = ps_task_body(task, contact->bodies[k]);
        velocities[k] = ps_point_velocity(
            ps_body_is_simulated(body) ? &body->start : &body->velocity, point->arms[k]);
    }
    PsVec3 slip = ps_subtract(ps_subtract(velocities[1], velocities[0]), contact->surface_velocity);
    double sliding_speed = ps_length(ps_cross(slip, contact->normal));
    return sliding_speed < ps_sticking_speed(task->problem, contact) ? contact->static_friction
                                                                     : contact->friction;
}

/* Friction acts at the face's share of the way from the centre of pressure to each point. That
 * centre is the last phase's, rounded so that the rows of a resting contact stay as they are. */
static void find_shifts(PsContactBlock *entry)
{
    const PsContact *contact = entry->contact;
    double load = 0, sum = 0;
    for (uint32_t k = 0; k < contact->point_count; k++) {
        entry->shifts[k] = ps_vec3(0, 0, 0);
        load += contact->points[k].normal_impulse;
    }
    if (contact->face_share == 1 || contact->is_soft || !(load > 0))
        return;
    PsVec3 center = ps_vec3(0, 0, 0);
    for (uint32_t k = 0; k < contact->point_count; k++) {
        double weight = (int)(PS_PRESSURE_STEPS * contact->points[k].normal_impulse / load + 0.5);
        center = ps_add_scaled(center, contact->points[k].arms[0], weight);
        sum += weight;
    }
    for (uint32_t k = 0; k < contact->point_count; k++) {
        PsVec3 inward = ps_subtract(ps_scale(center, 1 / sum), contact->points[k].arms[0]);
        inward = ps_add_scaled(inward, contact->normal, -ps_dot(inward, contact->normal));
        entry->shifts[k] = ps_scale(inward, 1 - contact->face_share);
    }
}

/* What friction adds to the torque by acting there, and not at the points. */
static PsVec3 shifted_torque(const PsContactBlock *entry)
{
    PsVec3 sum = ps_vec3(0, 0, 0);
    for (uint32_t k = 0; k < entry->contact->point_count; k++)
        sum = ps_add(sum, ps_cross(entry->shifts[k], entry->contact->points[k].friction_impulse));
    return sum;
}

static void add_friction_rows(Gathering *gathering, const PsContactPoint *point, PsVec3 shift)
{
    const PsProblem *problem = gathering->task->problem;
    PsContactBlock *entry = gathering->entry;
    const PsContact *contact = entry->contact;
    entry->friction[entry->point_count] = choose_friction(gathering->task, contact, point);
    PsVec3 stuck = contact->surface_velocity, arm = ps_add(point->arms[0], shift);
    if (contact->is_curving)
        stuck = ps_subtract(stuck,
                            ps_curving_slip_at(contact, arm, problem->time,
                                               ps_phase_duration(problem, gathering->task->phase)));
    for (int i = 0; i < PS_FRICTION_ROWS; i++) {
        PsIslandRow *row = add_point_row(gathering, arm, entry->tangents[i]);
        row->target = ps_dot(stuck, entry->tangents[i]);
        row->warm_impulse = ps_dot(point->friction_impulse, entry->tangents[i]);
        if (gathering->is_direct)
            row->compliance = 2 * problem->settings->direct.contact_slip / problem->step;
    }
}

static bool joins_same_bodies(const PsContactBlock *a, const PsContactBlock *b)
{
    return a->contact->bodies[0] == b->contact->bodies[0] &&
           a->contact->bodies[1] == b->contact->bodies[1];
}

/* The greatest impulse of the other contacts of the same two bodies, which are listed beside it. */
static double load_beside(const PsIsland *island, const PsContactBlock *entry)
{
    const PsContactBlock *first = island->contacts.items, *other = entry;
    while (other > first && joins_same_bodies(other - 1, entry))
        other--;
    double most = 0;
    for (; other < first + island->contacts.count && joins_same_bodies(other, entry); other++)
        for (uint32_t k = 0; other != entry && k < other->contact->point_count; k++)
            most = ps_max(most, other->contact->points[k].normal_impulse);
    return most;
}

static bool touches(const Gathering *gathering, const PsContactPoint *point, double separation)
{
    const PsIsland *island = gathering->task->island;
    if (separation <= island->size * PS_TOUCHING_GAP)
        return true;
    return point->normal_impulse > 0 && separation <= island->size * PS_LOADED_GAP &&
           point->normal_impulse > PS_RESIDUE_SHARE * load_beside(island, gathering->entry);
}

static void add_point(Gathering *gathering, uint8_t index)
{
    const PsIslandTask *task = gathering->task;
    PsContactBlock *entry = gathering->entry;
    const PsContactPoint *point = &entry->contact->points[index];
    double separation = separation_now(task->problem, entry->contact, point);
    if (task->phase == PS_PHASE_VELOCITY && !touches(gathering, point, separation))
        return;
    PsIslandRow *normal = add_point_row(gathering, point->arms[0], entry->contact->normal);
    set_normal_rhs(gathering, normal, separation);
    if (task->phase != PS_PHASE_STABILIZE) {
        normal->target -=
            ps_curving_speed(&entry->contact->curving, point->drift, point->bend,
                             task->problem->time, ps_phase_duration(task->problem, task->phase));
        normal->warm_impulse = point->normal_impulse;
    }
    if (entry->rows_per_point > 1)
        add_friction_rows(gathering, point, entry->shifts[index]);
    entry->points[entry->point_count++] = index;
}

/* The rows' impulses stay within a ball. Where spinning and rolling friction differ, the rows of
 * the lesser are scaled down, which makes that an ellipsoid of torques. */
static PsVec3 rolling_axis(const PsContactBlock *entry, int row)
{
    const PsContact *contact = entry->contact;
    PsVec3 axis = ps_vec3(0, 0, 0);
    axis.at[row] = 1;
    if (contact->spinning_friction == 0)
        return axis;
    return row == 0
               ? ps_scale(contact->normal, contact->spinning_friction / ps_turn_resistance(contact))
               : ps_scale(entry->tangents[row - 1],
                          contact->rolling_friction / ps_turn_resistance(contact));
}

static void add_rolling_rows(Gathering *gathering)
{
    const PsContact *contact = gathering->entry->contact;
    PsVec3 torque = ps_subtract(contact->angular_impulse, shifted_torque(gathering->entry));
    for (int i = 0; i < PS_ROLLING_ROWS; i++) {
        PsVec3 axis = rolling_axis(gathering->entry, i);
        PsJacobian jacobians[2] = {{.angular = ps_subtract(ps_vec3(0, 0, 0), axis)},
                                   {.angular = axis}};
        PsIslandRow *row = ps_write_row(&gathering->writer, jacobians);
        row->kind = PS_ANGULAR;
        if (!ps_is_zero(axis))
            row->warm_impulse = ps_dot(torque, axis) / ps_length_squared(axis);
    }
}

static bool is_forecast(const PsContactPoint *point)
{
    return point->drift != 0 || point->bend != 0;
}

/* One span for all the points makes their rows functions of one relative motion. A forecast has
 * moved the span of the points that touch, and the rest must not hold it back. */
static PsVec3 mean_span(const PsContact *contact)
{
    PsVec3 sum = ps_vec3(0, 0, 0);
    const PsContactPoint *end = contact->points + contact->point_count;
    bool has_forecast = false;
    for (const PsContactPoint *point = contact->points; point < end; point++)
        has_forecast |= is_forecast(point);
    int count = 0;
    for (const PsContactPoint *point = contact->points; point < end; point++)
        if (is_forecast(point) == has_forecast) {
            sum = ps_add(sum, ps_subtract(point->arms[0], point->arms[1]));
            count++;
        }
    return ps_scale(sum, 1.0 / count);
}

void ps_contact_block_gather(const PsIslandTask *task, PsContactBlock *entry, PsRowBlock *block)
{
    const PsContact *contact = entry->contact;
    Gathering gathering = {.task = task,
                           .entry = entry,
                           .span = mean_span(contact),
                           .is_direct = contact->solver == PS_SOLVER_DIRECT};
    if (contact->is_soft)
        gathering.spring = ps_soft_law(task->problem, contact);
    ps_open_block(&gathering.writer, task, block, contact->bodies, 2);
    bool pushes = task->phase != PS_PHASE_STABILIZE;
    bool rubs = pushes && (contact->friction > 0 || contact->static_friction > 0);
    entry->point_count = 0;
    entry->rows_per_point = rubs ? 1 + PS_FRICTION_ROWS : 1;
    entry->tangents[0] = ps_perpendicular(contact->normal);
    entry->tangents[1] = ps_cross(contact->normal, entry->tangents[0]);
    if (pushes)
        find_shifts(entry);
    if (pushes || !is_soft(task->problem, contact))
        for (uint32_t k = 0; k < contact->point_count; k++)
            add_point(&gathering, (uint8_t)k);
    entry->rolls = pushes && ps_turn_resistance(contact) > 0 && entry->point_count > 0;
    if (entry->rolls)
        add_rolling_rows(&gathering);
    task->island->has_bounds |= entry->point_count > 0;
    ps_close_block(&gathering.writer);
}

void ps_contact_block_scatter(const PsContactBlock *entry, const double *impulses)
{
    PsContact *contact = entry->contact;
    for (uint32_t k = 0; k < contact->point_count; k++) {
        contact->points[k].normal_impulse = 0;
        contact->points[k].friction_impulse = ps_vec3(0, 0, 0);
    }
    PsVec3 friction = ps_vec3(0, 0, 0);
    for (uint32_t k = 0; k < entry->point_count; k++, impulses += entry->rows_per_point) {
        PsContactPoint *point = &contact->points[entry->points[k]];
        point->normal_impulse = impulses[0];
        if (entry->rows_per_point > 1)
            point->friction_impulse = ps_add_scaled(ps_scale(entry->tangents[0], impulses[1]),
                                                    entry->tangents[1], impulses[2]);
        point->total_impulse =
            ps_add(point->total_impulse,
                   ps_add_scaled(point->friction_impulse, contact->normal, impulses[0]));
        friction = ps_add(friction, point->friction_impulse);
    }
    /* The iterative solver starts from this if the contact becomes its own. */
    contact->friction_impulse = ps_narrowed(friction);
    contact->angular_impulse = shifted_torque(entry);
    for (int i = 0; entry->rolls && i < PS_ROLLING_ROWS; i++)
        contact->angular_impulse =
            ps_add_scaled(contact->angular_impulse, rolling_axis(entry, i), impulses[i]);
}

static inline void limit_length(double *vector, int count, double most)
{
    double square = 0;
    for (int i = 0; i < count; i++)
        square += vector[i] * vector[i];
    if (square <= most * most)
        return;
    double factor = most > 0 ? most / sqrt(square) : 0;
    for (int i = 0; i < count; i++)
        vector[i] *= factor;
}

void ps_contact_block_project(const PsContactBlock *entry, double *impulses)
{
    double total = 0;
    for (uint32_t k = 0; k < entry->point_count; k++, impulses += entry->rows_per_point) {
        impulses[0] = ps_max(0, impulses[0]);
        total += impulses[0];
        if (entry->rows_per_point > 1)
            limit_length(&impulses[1], PS_FRICTION_ROWS, entry->friction[k] * impulses[0]);
    }
    if (entry->rolls)
        limit_length(impulses, PS_ROLLING_ROWS, ps_turn_resistance(entry->contact) * total);
}
