/* The energy account of a world: what the step calls to keep it, and the islands that an audit
 * reads. bodies/energy_book.h has the rules of booking. Private to world/. */
#ifndef PS_WORLD_ACCOUNT_ACCOUNT_H
#define PS_WORLD_ACCOUNT_ACCOUNT_H

#include "world/state/state.h"

/* Dynamic bodies that have met since the last audit. Its energies are in J since frame 0: when an
 * island parts, each body takes a share of them by its mass. */
typedef struct PsIslandAccount {
    uint32_t heaviest; /* of its bodies; the world, if all are gone */
    uint32_t body_count;
    double mass;
    double numerical;
    double flow, recent, dissipated, peak; /* as in PsBookEntry */
    double active;                         /* now in motion and in springs */
} PsIslandAccount;

typedef struct PsBodyEnergy {
    double total, active;
} PsBodyEnergy;

/* J since frame 0, of the dry friction in a body's joints that have no motor. A blow comes on
 * average in the middle of a substep, but friction resists it from the start. So a slip that it
 * starts at the speed v comes out short by about v h / 2. */
typedef struct PsSlipWork {
    double done;
    double forgone; /* over that distance */
} PsSlipWork;

typedef struct PsAccount {
    PsEnergyBook book;
    double opening_total; /* J at frame 0 */
    bool is_changing;     /* from outside, since the last step */
    double total_before;  /* J before those changes */

    PS_ARRAY(PsSlipWork) slips; /* by body */

    /* Of the last audit. */
    PS_ARRAY(PsIslandAccount) islands;
    PsIndexArray island_of;          /* by body; one that is not dynamic has an empty island */
    PS_ARRAY(PsBodyEnergy) energies; /* by body */

    /* Working data of a frame. */
    PS_ARRAY(struct PsWorkingRow) rows;
    uint64_t rows_version;
    PsIndexArray
        jumped; /* bodies of rigid rows whose setpoints have jumped; the audit empties it */
    PS_ARRAY(struct PsWorkingContact) contacts;
    PS_ARRAY(struct PsDampedBody) damped;
    PS_ARRAY(PsVelocity) last_velocities; /* by body: a kinematic one's at the end of a phase */
} PsAccount;

void ps_account_destroy(PsAccount *account);

/* Once frame 0 stands. */
PsStatus ps_account_open(PsWorld *world);

/* With the moving bodies listed, and before kinematic ones get their new velocities. */
PsStatus ps_account_begin_frame(PsWorld *world);

/* After every ps_problem_sort. */
PsStatus ps_account_prepare(PsWorld *world);

/* The stages of a substep, in order. Impacts, forces, iterative contacts, ropes and cloth book for
 * themselves. */
void ps_account_begin_substep(PsWorld *world);
void ps_account_before_solving(PsWorld *world, PsPhase phase);
void ps_account_after_solving(PsWorld *world, PsPhase phase);
void ps_account_after_drift(PsWorld *world);

/* After the last substep. */
void ps_account_end_frame(PsWorld *world);

/* Around a tear or a break, whose energy is dissipated. */
PsStatus ps_account_begin_rupture(PsWorld *world);
PsStatus ps_account_end_rupture(PsWorld *world);

/* Between frames: fills in `islands`. */
PsStatus ps_account_find_islands(PsWorld *world);

/* After that, and after any change to the islands' energies: hands those back to the bodies, and
 * starts to gather the next islands. */
PsStatus ps_account_share_out(PsWorld *world);

/* After all the items. A checkpoint without an account opens one at its own frame. */
void ps_account_archive(PsWorld *world, PsArchive *archive);

#endif
