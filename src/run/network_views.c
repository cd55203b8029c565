/* What frames, expressions and warnings see of a network. */
#include "net/groups.h"
#include "run/live_fields.h"
#include "run/network_state.h"
#include "scene/hierarchy.h"
#include "scene/message.h"
#include "scene/source.h"

static const PsWorld *client_world(void *network, uint32_t client)
{
    const PsGuest *guest = ps_network_guest(network, client);
    return guest ? guest->actor.simulation->world : NULL;
}

static const char *owner_seen_by(void *context, uint32_t client, const char *item)
{
    const PsNetwork *network = context;
    if (!item || ps_is_lockstep(network->scene))
        return NULL;
    const PsGuest *guest = ps_network_guest(network, client);
    const PsLedger *ledger = guest ? &guest->client.ledger : network->ledger;
    uint32_t record = ledger ? ps_ledger_find(ledger, item) : PS_NONE;
    if (record == PS_NONE || (guest && record >= guest->client.views.count))
        return NULL;
    return ps_client_name(&network->scene->network, guest ? ps_client_owner(&guest->client, record)
                                                          : ledger->records.items[record].owner);
}

void ps_network_open_view(PsNetwork *network)
{
    network->view = (PsNetworkView){client_world, owner_seen_by, &network->bytes_sent, network};
}

const PsNetworkView *ps_network_view(const PsNetwork *network)
{
    return &network->view;
}

static PsLiveWorld *live_client(void *context, const char *name)
{
    const PsNetwork *network = context;
    const PsGuest *guest =
        ps_network_guest(network, ps_find_client(&network->scene->network, name));
    return guest ? guest->actor.simulation->live : NULL;
}

static const char *live_owner(void *context, const PsWorld *world, PsItem item)
{
    const PsNetwork *network = context;
    uint32_t client = PS_NOBODY;
    PS_FOR_GUESTS(network, guest)
    if (guest->actor.simulation->world == world)
        client = guest->client.self;
    return ps_item_has_state(item)
               ? owner_seen_by(context, client, ps_field_kind(item.kind)->name(world, item.index))
               : NULL;
}

static double spread_of(const PsNetwork *network, const char *name)
{
    PsVec3 places[PS_MOST_CLIENTS];
    size_t count = 0;
    double widest = 0;
    PS_FOR_GUESTS(network, guest)
    {
        const PsWorld *world = guest->actor.simulation->world;
        PsItem item = ps_world_find(world, name);
        if (!guest->client.ready || !ps_item_has_state(item))
            continue;
        places[count] = item.kind == PS_ITEM_NODE
                            ? ps_nodes_world_position(world, item.index)
                            : ps_bodies_frame(&world->bodies, item.index).position;
        for (size_t other = 0; other < count; other++)
            widest = ps_max(widest, ps_length_squared(ps_subtract(places[other], places[count])));
        count++;
    }
    return sqrt(widest);
}

static double disagreement(const PsNetwork *network)
{
    static const PsItemKind kinds[] = {PS_ITEM_BODY, PS_ITEM_NODE};
    const PsWorld *world = network->datastore->world;
    double largest = 0;
    for (size_t k = 0; k < PS_COUNT_OF(kinds); k++) {
        const PsFieldKind *kind = ps_field_kind(kinds[k]);
        for (uint32_t i = 0; i < kind->slot_count(world); i++)
            if (kind->name(world, i))
                largest = ps_max(largest, spread_of(network, kind->name(world, i)));
    }
    return largest;
}

static double live_figure(void *context, PsNetworkFigure figure)
{
    const PsNetwork *network = context;
    if (figure == PS_FIGURE_BYTES_SENT)
        return (double)network->bytes_sent;
    if (figure == PS_FIGURE_STALL)
        return (double)network->stalls * network->scene->world.settings.timestep;
    if (figure == PS_FIGURE_DESYNC_FRAME)
        return network->turns ? (double)network->turns->desync_frame : 0;
    if (network->options.remote)
        return PS_UNSET;
    return network->datastore ? disagreement(network) : 0;
}

PsStatus ps_network_make_world(PsNetwork *network, uint32_t client, bool empty, bool warns,
                               PsSimulation **simulation, PsError *error)
{
    PsSimulationOptions options = network->options.simulation;
    options.client = client;
    options.empty = empty;
    options.portable |= ps_is_lockstep(network->scene);
    if (!warns)
        options.warnings = (PsWarningSink){0};
    PS_TRY(ps_simulation_create(network->scene, &options, simulation, error));
    ps_live_world_set_views((*simulation)->live,
                            (PsLiveViews){live_client, live_owner, live_figure, network});
    return warns && !empty ? ps_warn_of_unowned_motion(*simulation) : PS_OK;
}

/* All that is not dynamic stands for the ground. */
static uint32_t support_of(const PsWorld *world, uint32_t body)
{
    return world->bodies.states.items[body].type == PS_DYNAMIC ? body : PS_WORLD_BODY;
}

static PsStatus find_supports(PsWorld *world, PsIndexArray *groups)
{
    PS_TRY(ps_groups_reset(groups, world->bodies.states.count));
    PS_TRY(ps_world_find_contacts(world));
    const PsContactList *contacts = ps_collision_contacts(world->collision);
    for (size_t i = 0; i < contacts->count; i++)
        ps_groups_join(groups, support_of(world, contacts->items[i]->bodies[0]),
                       support_of(world, contacts->items[i]->bodies[1]));
    for (const PsJoint *joint = world->joints.items;
         joint < world->joints.items + world->joints.count; joint++)
        if (joint->alive)
            ps_groups_join(groups, support_of(world, joint->bodies[0]),
                           support_of(world, joint->bodies[1]));
    return PS_OK;
}

static const char *reason_to_move(const PsWorld *world, PsIndexArray *groups, uint32_t body)
{
    const PsBody *state = &world->bodies.states.items[body];
    if (!ps_is_zero(state->velocity.linear) || !ps_is_zero(state->velocity.angular) ||
        ps_has_path(&world->bodies.records.items[body].def))
        return "has a velocity or a path";
    bool falls = state->gravity_scale != 0 &&
                 !ps_is_zero(ps_multiply(state->inverse_mass, world->settings.gravity));
    return falls && ps_group_of(groups, body) != PS_WORLD_BODY ? "starts in the air" : NULL;
}

static void warn_of_first(const PsSimulation *simulation, PsIndexArray *groups)
{
    const PsScene *scene = simulation->scene;
    const PsWorld *world = simulation->world;
    const PsSceneItem *first = NULL;
    PsError cause, warning;
    size_t count = 0;
    for (const PsSceneItem *item = scene->items.items;
         item < scene->items.items + scene->initial_count; item++) {
        if (item->kind != PS_ITEM_BODY || ps_scene_item_owner(item) != PS_NOBODY)
            continue;
        const char *reason = reason_to_move(world, groups, ps_world_find(world, item->name).index);
        if (reason && count++ == 0) {
            first = item;
            ps_fail(
                &cause, PS_OK,
                "body '%s' %s, but nobody owns it, so it will stay where it is; give it an `owner`",
                item->name, reason);
        }
    }
    if (!first)
        return;
    if (count > 1)
        ps_fail(&cause, PS_OK, "%s (and %zu more like it)", (warning = cause).message, count - 1);
    ps_compose_message(&warning, first->place, ps_source_text(scene->source, first->place),
                       "warning", cause.message);
    ps_warn(&world->warnings, "%s", warning.message);
}

PsStatus ps_warn_of_unowned_motion(PsSimulation *simulation)
{
    if (!simulation->scene->network.enabled || ps_is_lockstep(simulation->scene))
        return PS_OK;
    PsIndexArray groups = {0};
    PsStatus status = find_supports(simulation->world, &groups);
    if (status == PS_OK)
        warn_of_first(simulation, &groups);
    ps_array_free(&groups);
    return status;
}
