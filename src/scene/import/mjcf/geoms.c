/* <geom> and <site>. */
#include "scene/import/mjcf/mjcf.h"

/* In the order of PsLinkShapeKind; the last is not supported. */
static const char GEOM_TYPES[] = "sphere capsule cylinder box ellipsoid plane mesh hfield sdf";

/* MuJoCo draws the groups below this one. */
enum { FIRST_HIDDEN_GROUP = 3 };

/* m: files give margins up to this for the sake of MuJoCo's solver. */
static const double LARGEST_IDLE_MARGIN = 0.01;

/* Reads the size and the pose of a geom or a site. */
static void read_form(PsMjcf *mjcf, const PsSpec *spec, PsLinkShapeKind kind, PsVec3 *half,
                      PsPose *pose)
{
    ps_spec_numbers(spec, "size", half->at, 0, 3);
    *pose = ps_spec_pose(mjcf, spec);
    if (kind == PS_LINK_SPHERE)
        *half = ps_vec3(half->x, half->x, half->x);
    else if (kind <= PS_LINK_CYLINDER)
        *half = ps_vec3(half->x, half->x, half->y);
    double ends[6];
    if (!ps_spec_numbers(spec, "fromto", ends, 6, 6))
        return;
    PsVec3 from = ps_vec3(ends[0], ends[1], ends[2]), to = ps_vec3(ends[3], ends[4], ends[5]);
    if (kind == PS_LINK_SPHERE || kind > PS_LINK_ELLIPSOID)
        ps_model_fail(mjcf->model, spec->element,
                      "fromto needs a capsule, a cylinder, a box or an ellipsoid");
    else if (!(ps_distance(from, to) > 0))
        ps_model_fail(mjcf->model, spec->element, "the two points of fromto are the same");
    *half = ps_vec3(half->x, half->x, ps_distance(from, to) / 2);
    *pose = (PsPose){ps_scale(ps_add(from, to), 0.5), ps_mjcf_aim(ps_subtract(from, to))};
}

static PsVolume primitive_volume(PsLinkShapeKind kind, PsVec3 half)
{
    PsVec3 squares = ps_multiply(half, half);
    PsVec3 sums = ps_vec3(squares.y + squares.z, squares.x + squares.z, squares.x + squares.y);
    double product = half.x * half.y * half.z;
    if (kind == PS_LINK_BOX)
        return ps_centered_volume(8 * product, ps_scale(sums, 8 * product / 3));
    if (kind == PS_LINK_SPHERE || kind == PS_LINK_ELLIPSOID)
        return ps_centered_volume(4 * PS_PI / 3 * product,
                                  ps_scale(sums, 4 * PS_PI / 15 * product));
    double tube = 2 * PS_PI * product;
    double caps = kind == PS_LINK_CAPSULE ? 4 * PS_PI / 3 * squares.x * half.x : 0;
    double across = tube * (squares.x / 4 + squares.z / 3) +
                    caps * (0.4 * squares.x + squares.z + 0.75 * half.x * half.z);
    return ps_centered_volume(tube + caps,
                              ps_vec3(across, across, (tube / 2 + 0.4 * caps) * squares.x));
}

static bool has_weight(const PsMjcf *mjcf, const PsSpec *spec)
{
    double group = ps_spec_integer(spec, "group", 0);
    double amount = ps_spec_number(spec, "mass", ps_spec_number(spec, "density", 1000));
    if (amount < 0)
        ps_model_fail(spec->model, spec->element, "a mass or density cannot be negative");
    return amount > 0 && group >= mjcf->compiler.inertia_groups[0] &&
           group <= mjcf->compiler.inertia_groups[1];
}

static void add_weight(const PsSpec *spec, const PsLinkShape *shape, const PsVolume *volume,
                       PsLink *weight)
{
    if (!volume || !(volume->volume > 0))
        return;
    if (ps_spec_flag(spec, "shellinertia", false))
        ps_model_refuse(spec->model, spec->element, "shellinertia is not supported");
    double mass =
        ps_spec_number(spec, "mass", ps_spec_number(spec, "density", 1000) * volume->volume);
    bool is_first = weight->mass.mass == 0;
    ps_add_mass(&weight->mass,
                &(PsMassProperties){mass, volume->centroid,
                                    ps_mat3_scale(&volume->inertia, mass / volume->volume)},
                shape->pose);
    /* Equal moments leave the principal axes open, and a fluid feels which they are. */
    if (is_first && shape->kind != PS_LINK_MESH)
        weight->inertia_axes = shape->pose.orientation;
    else
        ps_mat3_principal(&weight->mass.inertia, &weight->inertia_axes);
}

static void report_missing(PsModel *model, PsMjcfMesh *mesh, const char *need)
{
    if (!mesh->file)
        (need ? ps_model_refuse : ps_model_warn)(
            model, mesh->element, "a mesh with neither file nor vertex is not supported");
    else if (need)
        ps_model_refuse(model, mesh->element, "cannot find '%.200s', which %s", mesh->file, need);
    else
        ps_model_warn(model, mesh->element, "cannot find the visual mesh '%.200s'", mesh->file);
}

/* Null if it is missing. */
static PsMjcfMesh *find_mesh(PsMjcf *mjcf, const PsSpec *spec, const PsLinkShape *shape,
                             const PsLink *weight)
{
    const PsXml *giver = ps_spec_giver(spec, "mesh");
    uint32_t place = ps_mjcf_find(mjcf, PS_MJCF_MESH, giver ? giver : spec->element, "mesh");
    PsMjcfMesh *mesh = place == PS_NONE ? NULL : &mjcf->meshes.items[place];
    if (!mesh || mesh->mesh.path || mesh->mesh.vertex_count > 0)
        return mesh;
    report_missing(mjcf->model, mesh,
                   ps_shape_collides(shape) ? "collides"
                   : weight                 ? "gives a body its mass"
                                            : NULL);
    return NULL;
}

/* Each of the next four tells whether there is a shape to add. */

static bool read_mesh(PsMjcf *mjcf, const PsSpec *spec, PsLinkShape *shape, PsLink *weight)
{
    PsMjcfMesh *mesh = find_mesh(mjcf, spec, shape, weight);
    if (!mesh)
        return false;
    shape->mesh = mesh->mesh;
    shape->pose = ps_pose_compose(shape->pose, mesh->pose);
    if (weight)
        add_weight(spec, shape, ps_mjcf_mesh_volume(mjcf, mesh), weight);
    return true;
}

static bool read_heights(PsMjcf *mjcf, const PsSpec *spec, PsLinkShape *shape)
{
    const PsXml *giver = ps_spec_giver(spec, "hfield");
    uint32_t place = ps_mjcf_find(mjcf, PS_MJCF_HFIELD, giver ? giver : spec->element, "hfield");
    return place != PS_NONE && ps_mjcf_read_hfield(mjcf->model, mjcf->hfields.items[place], shape);
}

/* A primitive that names a mesh takes its size and pose from the box of that mesh's inertia, with z
 * along the longest edge. */
static bool fit_to_mesh(PsMjcf *mjcf, const PsSpec *spec, PsLinkShape *shape, const PsLink *weight)
{
    if (mjcf->compiler.fits_bounds) {
        (ps_shape_collides(shape) || weight ? ps_model_refuse : ps_model_warn)(
            spec->model, spec->element,
            "fitting it to a mesh by fitaabb is not supported; state its size");
        return false;
    }
    PsMjcfMesh *mesh = find_mesh(mjcf, spec, shape, weight);
    const PsVolume *volume = mesh ? ps_mjcf_mesh_volume(mjcf, mesh) : NULL;
    if (!volume)
        return false;
    PsQuat turn;
    PsVec3 edges = ps_inertia_box(volume->volume, ps_mat3_principal(&volume->inertia, &turn));
    int longest = edges.x > edges.y ? 0 : 1;
    longest = edges.z >= edges.at[longest] ? 2 : longest;
    PsMat3 axes = ps_mat3_from_quat(turn);
    int order[3] = {(longest + 1) % 3, (longest + 2) % 3, longest};
    turn = ps_quat_from_axes(ps_mat3_column(&axes, order[0]), ps_mat3_column(&axes, order[1]),
                             ps_mat3_column(&axes, order[2]));
    PsVec3 half = ps_scale(ps_vec3(edges.at[order[0]], edges.at[order[1]], edges.at[order[2]]),
                           ps_spec_number(spec, "fitscale", 1) / 2);
    double radius =
        shape->kind == PS_LINK_SPHERE ? (half.x + half.y + half.z) / 3 : (half.x + half.y) / 2;
    shape->half = shape->kind >= PS_LINK_BOX
                      ? half
                      : ps_vec3(radius, radius,
                                shape->kind == PS_LINK_SPHERE
                                    ? radius
                                    : half.z - (shape->kind == PS_LINK_CAPSULE ? radius / 2 : 0));
    shape->pose =
        ps_pose_compose(ps_pose_compose(shape->pose, mesh->pose), (PsPose){volume->centroid, turn});
    return true;
}

static bool read_primitive(PsMjcf *mjcf, const PsSpec *spec, PsLinkShape *shape, PsLink *weight)
{
    if (shape->kind == PS_LINK_PLANE)
        return true;
    if (ps_spec_text(spec, "mesh") && !fit_to_mesh(mjcf, spec, shape, weight))
        return false;
    if (!(shape->half.x > 0 && shape->half.y > 0 && shape->half.z > 0))
        ps_model_fail(spec->model, spec->element, "its size needs %s above 0",
                      shape->kind == PS_LINK_SPHERE     ? "a radius"
                      : shape->kind <= PS_LINK_CYLINDER ? "a radius and a half-length"
                                                        : "three numbers");
    PsVolume volume = primitive_volume(shape->kind, shape->half);
    if (weight)
        add_weight(spec, shape, &volume, weight);
    return true;
}

/* A colour other than the default beats the material's. */
static void read_look(PsMjcf *mjcf, const PsSpec *spec, PsLinkShape *shape)
{
    double rgba[4] = {0.5, 0.5, 0.5, 1};
    ps_spec_numbers(spec, "rgba", rgba, 3, 4);
    const char *name = ps_spec_text(spec, "material");
    uint32_t material = name ? ps_names_find(&mjcf->names[PS_MJCF_MATERIAL], name) : PS_NONE;
    if (material != PS_NONE && rgba[0] == 0.5 && rgba[1] == 0.5 && rgba[2] == 0.5 && rgba[3] == 1)
        shape->color = mjcf->colors.items[material];
    else if (rgba[3] > 0)
        shape->color = ps_css_color(mjcf->model, rgba);
    shape->is_hidden = !shape->color || ps_spec_integer(spec, "group", 0) >= FIRST_HIDDEN_GROUP;
}

static PsMjcfSurface read_surface(const PsSpec *spec)
{
    PsMjcfSurface surface = {spec->class_name,
                             {1, 0.005, 0.0001},
                             ps_mjcf_read_give(spec, "solref", "solimp"),
                             .condim = ps_spec_integer(spec, "condim", 3),
                             .priority = ps_spec_integer(spec, "priority", 0)};
    ps_spec_numbers(spec, "friction", surface.friction, 1, 3);
    return surface;
}

static bool is_paired(const PsMjcf *mjcf, const char *name)
{
    return name && ps_names_find(&mjcf->paired_geoms, name) != PS_NONE;
}

static void check_geom(const PsSpec *spec)
{
    ps_spec_check(spec, PS_POSE_ATTRIBUTES
                  "type size fromto mesh hfield fitscale mass density shellinertia contype "
                  "conaffinity condim priority friction solmix solref solimp margin gap material "
                  "rgba fluidshape fluidcoef adhesion surfacevel");
    ps_spec_need_zeros(spec, "adhesion", 0);
    ps_spec_need_zeros(spec, "surfacevel", 0);
}

static void check_margin(const PsSpec *spec, const PsLinkShape *shape)
{
    double margin = ps_spec_number(spec, "margin", 0) - ps_spec_number(spec, "gap", 0);
    double thinnest = shape->kind <= PS_LINK_ELLIPSOID
                          ? ps_min(shape->half.x, ps_min(shape->half.y, shape->half.z))
                          : INFINITY;
    if (ps_shape_collides(shape) && margin > ps_min(LARGEST_IDLE_MARGIN, thinnest))
        ps_model_warn(spec->model, spec->element,
                      "its margin is passed over; MuJoCo would hold other geoms %g m away", margin);
}

void ps_mjcf_read_geom(PsMjcf *mjcf, const PsXml *element, const PsMjcfScope *scope, PsLink *weight)
{
    PsModel *model = mjcf->model;
    PsSpec spec = ps_spec_of(mjcf, element, PS_MJCF_GEOM, scope->class);
    check_geom(&spec);
    int type = ps_spec_choice(&spec, "type", GEOM_TYPES, PS_LINK_SPHERE);
    PsLinkShape shape = {{element, ps_mjcf_name(mjcf, element, scope), NULL},
                         (PsLinkShapeKind)type,
                         scope->link,
                         .contype = (uint32_t)ps_spec_integer(&spec, "contype", 1) & INT32_MAX,
                         .conaffinity =
                             (uint32_t)ps_spec_integer(&spec, "conaffinity", 1) & INT32_MAX};
    shape.is_paired = is_paired(mjcf, shape.origin.name);
    if (mjcf->option.has_only_pairs)
        shape.contype = shape.conaffinity = 0;
    if (mjcf->option.disabled & PS_NO_CONTACTS)
        shape.contype = shape.conaffinity = shape.is_paired = 0;
    if (ps_spec_choice(&spec, "fluidshape", "none ellipsoid", 0) &&
        (mjcf->option.density > 0 || mjcf->option.viscosity > 0))
        ps_model_refuse(model, element, "the ellipsoid model of a fluid is not supported");
    weight = has_weight(mjcf, &spec) ? weight : NULL;
    read_form(mjcf, &spec, shape.kind, &shape.half, &shape.pose);
    shape.pose = ps_pose_compose(scope->frame, shape.pose);
    read_look(mjcf, &spec, &shape);
    bool is_kept = false;
    if (type == PS_LINK_HEIGHTS)
        is_kept = read_heights(mjcf, &spec, &shape);
    else if (type > PS_LINK_HEIGHTS)
        (ps_shape_collides(&shape) || weight ? ps_model_refuse : ps_model_warn)(
            model, element, "the type %s is not supported", ps_spec_text(&spec, "type"));
    else if (ps_shape_collides(&shape) || !mjcf->compiler.discards_visuals || weight)
        is_kept = type == PS_LINK_MESH ? read_mesh(mjcf, &spec, &shape, weight)
                                       : read_primitive(mjcf, &spec, &shape, weight);
    ps_mjcf_declare(mjcf, PS_MJCF_GEOM, element, shape.origin.name,
                    is_kept ? model->shapes.count : PS_LEFT_OUT);
    if (is_kept)
        check_margin(&spec, &shape);
    PsMjcfSurface surface = read_surface(&spec);
    if (is_kept && ps_model_check(model, ps_array_push(&mjcf->surfaces, surface)) &&
        ps_model_check(model, ps_array_push(&model->shapes, shape)))
        model->links.items[scope->link].shapes.count++;
}

void ps_mjcf_read_site(PsMjcf *mjcf, const PsXml *element, const PsMjcfScope *scope)
{
    PsSpec spec = ps_spec_of(mjcf, element, PS_MJCF_SITE, scope->class);
    PsSite site = {{element, ps_mjcf_name(mjcf, element, scope), NULL},
                   scope->link,
                   .kind = (PsLinkShapeKind)ps_spec_choice(
                       &spec, "type", "sphere capsule cylinder box ellipsoid", PS_LINK_SPHERE),
                   .half = ps_vec3(0.005, 0.005, 0.005)};
    read_form(mjcf, &spec, site.kind, &site.half, &site.pose);
    site.pose = ps_pose_compose(scope->frame, site.pose);
    ps_mjcf_declare(mjcf, PS_MJCF_SITE, element, site.origin.name, mjcf->model->sites.count);
    ps_model_check(mjcf->model, ps_array_push(&mjcf->model->sites, site));
}
