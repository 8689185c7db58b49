package io.unwedge.plan;

import static io.unwedge.plan.Repairs.ANY_RISK;
import static io.unwedge.plan.Repairs.BACKUP;
import static io.unwedge.plan.Repairs.DISK;
import static io.unwedge.plan.Repairs.POD;
import static io.unwedge.plan.Repairs.UID;
import static io.unwedge.plan.Repairs.applied;
import static io.unwedge.plan.Repairs.intended;
import static io.unwedge.plan.Repairs.remedies;
import static io.unwedge.plan.Repairs.repair;
import static io.unwedge.plan.Repairs.terminating;
import static io.unwedge.plan.Repairs.tornDown;
import static io.unwedge.plan.Repairs.verified;
import static io.unwedge.plan.Scenes.MINUTES;
import static io.unwedge.plan.Scenes.begin;
import static io.unwedge.plan.Scenes.next;
import static io.unwedge.plan.Scenes.offer;
import static io.unwedge.plan.Scenes.propose;
import static io.unwedge.plan.Scenes.refuses;
import static io.unwedge.plan.Scenes.waits;
import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.cause.Cause;
import io.unwedge.fixture.MachineSketch;
import io.unwedge.fixture.MountSketch;
import io.unwedge.fixture.PodSketch;
import io.unwedge.fixture.World;
import io.unwedge.host.Filesystem;
import io.unwedge.host.Filesystem.Health;
import io.unwedge.host.Inspection;
import io.unwedge.host.Repair;
import io.unwedge.plan.procedure.Planner;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ReleaseSilentMountTest {
    private final World world = terminating();
    private final MountSketch db = world.machine("node1")
            .volume("db")
            .in(POD)
            .backend(Filesystem.Backend.ISCSI, "nas")
            .health(Health.SILENT);

    private Proposal proposal() {
        return propose(world, Cause.UNMOUNT_HUNG, ANY_RISK, POD);
    }

    @ParameterizedTest
    @EnumSource(names = {"FUSE", "NFS", "ISCSI", "SMB", "CEPHFS"})
    void releasesWhatCanBeReleasedAndCallsItLossy(Filesystem.Backend backend) {
        db.backend(backend, "nas");
        Journal journal = begin(proposal());
        assertThat(journal.plan().risks()).contains(Risk.LOSSY);
        assertThat(repair(next(world, journal))).isEqualTo(new Repair.ReleaseMount(UID, DISK, List.of(), List.of()));
    }

    @ParameterizedTest
    @EnumSource(
            names = {"FUSE", "NFS", "ISCSI", "SMB", "CEPHFS"},
            mode = EnumSource.Mode.EXCLUDE)
    void offersTheFenceForTheRest(Filesystem.Backend backend) {
        db.backend(backend, "nas");
        refuses(proposal(), "nas");
        assertThat(remedies(proposal())).contains("--node-is-off node1");
        assertThat(remedies(proposal()).contains("osd_request_timeout")).isEqualTo(backend == Filesystem.Backend.RBD);
    }

    @Test
    void offersTheFenceForAHardSmbMount() {
        db.backend(Filesystem.Backend.SMB, "nas").hard();
        refuses(proposal(), "the mount option hard");
        assertThat(remedies(proposal())).contains("--node-is-off node1");
    }

    @Test
    void doesNotBlameTheDriverBecauseCephsMonitorsAnswer() {
        db.backend(Filesystem.Backend.CEPHFS, "nas").health(Health.ANSWERS);
        assertThat(remedies(proposal())).contains("ceph health detail").doesNotContain("driver");
    }

    @ParameterizedTest
    @EnumSource(names = "SILENT", mode = EnumSource.Mode.EXCLUDE)
    void forcesNothingThatIsNotSilent(Health health) {
        db.health(health);
        refuses(proposal(), health == Health.ANSWERS ? "nothing is forced" : "not proven to be unresponsive");
    }

    @Test
    void aPodThatSharesTheMountMustBeLeavingTooAndIsThenNamed() {
        db.in("web");
        PodSketch web = world.pod("web").uses("db").runningOn("node1");
        refuses(proposal(), "would affect pod shop/web");
        web.terminating(MINUTES);
        assertThat(offer(proposal()).plan().pods())
                .extracting(PlannedPod::uid)
                .containsExactly(UID, World.uidOf("web"));
    }

    @Test
    void aPodThatComesAfterThePlanStopsTheRelease() {
        Journal journal = begin(proposal());
        db.in("web");
        world.pod("web").uses("db").runningOn("node1").terminating(MINUTES);
        refuses(next(world, journal), "that the plan does not list");
    }

    @Test
    void theHostsOwnUseStopsItButTheKubeletsDoesNot() {
        db.heldBy(MachineSketch.KUBELET, db.pathIn(POD));
        offer(proposal());
        db.heldBy(BACKUP, db.pathIn(POD));
        refuses(proposal(), "backup (pid 4242");
        db.alsoOnHostAt("/mnt/db");
        refuses(proposal(), "/mnt/db");
    }

    @Test
    void releasesWhatAPodAndAVolumeThatAreGoneHaveLeft() {
        World later = new World();
        later.kubelet("node1").knowsDeleted();
        later.machine("node1")
                .volume("db")
                .in(POD)
                .backend(Filesystem.Backend.NFS, "nas")
                .health(Health.SILENT);
        later.machine("node1")
                .volume("other")
                .in("gone")
                .backend(Filesystem.Backend.NFS, "nas")
                .health(Health.SILENT);
        Journal journal = begin(propose(later, Cause.UNMOUNT_HUNG, ANY_RISK));
        assertThat(journal.plan().steps())
                .as("one release, and the verification")
                .hasSize(2);
        assertThat(repair(next(later, journal))).isEqualTo(new Repair.ReleaseMount(UID, DISK, List.of(), List.of()));
    }

    @Test
    void releasesAStagingMountThatNothingLeadsTo() {
        World later = new World();
        later.machine("node1")
                .volume("db")
                .backend(Filesystem.Backend.FUSE, "nas")
                .health(Health.SILENT)
                .blocksWriter();
        Incident incident =
                Planner.incidents(later.diagnose().findings(), ANY_RISK).get(0);
        Journal journal = begin(Scenes.ask(later, snapshot -> Planner.propose(snapshot, incident, ANY_RISK)));
        assertThat(repair(next(later, journal)).flags()).contains("handle-db").doesNotContain("--pod");
    }

    @Test
    void aKubeletThatHasNotHeardOfTheDeleteWouldRestartThePodWithoutItsVolume() {
        Journal journal = begin(proposal());

        world.kubelet("node1").knows(POD);
        refuses(proposal(), "has not noticed the deletion");
        refuses(next(world, journal), "has not noticed the deletion");
    }

    @Test
    void oneThatHasHeardIsNoObstacle() {
        world.kubelet("node1").knowsDeleted(POD);
        offer(proposal());
    }

    @Test
    void anUnknownPodListIsNoProofThatItHasHeard() {
        Journal journal = begin(proposal());
        world.kubelet("node1").hidesPods();
        refuses(proposal(), "nothing shows that the kubelet of node1 has noticed");
        assertThat(remedies(proposal())).contains("node repair release-mount");
        refuses(next(world, journal), "nothing shows that the kubelet of node1 has noticed");
    }

    @Test
    void unseenProcessesMayBeUsers() {
        world.machine("node1").unseen(Inspection.Part.PROCESSES);
        refuses(proposal(), "could not fully inspect");
    }

    @Test
    void aServerThatReturnsFirstIsLeftToTheKubelet() {
        Journal journal = begin(proposal());
        db.health(Health.ANSWERS);
        waits(next(world, journal), "to unmount claim shop/db");
        assertThat(verified(next(tornDown(), journal))).contains("nothing was forced");
    }

    @Test
    void aReleaseWhoseAnswerWasLostIsAskedForAgain() {
        Journal journal = intended(world, begin(proposal()));
        db.health(Health.STALE);
        assertThat(repair(next(world, journal))).isInstanceOf(Repair.ReleaseMount.class);
        assertThat(repair(next(tornDown(), journal))).isInstanceOf(Repair.ReleaseMount.class);
    }

    @Test
    void isVerifiedOnlyOnceTheSuperblockIsSeenGone() {
        Journal journal = applied(world, begin(proposal()));
        World later = tornDown();
        MountSketch left = later.machine("node1")
                .volume("db")
                .unstaged()
                .health(Health.UNKNOWN)
                .lingers(true);
        waits(next(later, journal), "for the kernel to release");
        left.lingers(false);
        assertThat(verified(next(later, journal))).contains("can shut down cleanly");
        later.machine("node1").volume("other").share("nas").in("web").health(Health.SILENT);
        assertThat(verified(next(later, journal))).contains("would still hang on fuse nas:/other");
        later.machine("node1").unseen(Inspection.Part.SUPERBLOCKS);
        waits(next(later, journal), "for proof that the kernel has released");
    }

    @Test
    void withoutAnInspectionOnlyAPodThatIsLeavingGetsACommand() {
        World unreached = terminating();
        unreached.pod("web").uses("db").runningOn("node1");

        assertThat(remedies(propose(unreached, Cause.UNMOUNT_HUNG, ANY_RISK, POD, "web")))
                .contains("--pod " + UID)
                .doesNotContain(World.uidOf("web").value());
        assertThat(remedies(propose(unreached, Cause.UNMOUNT_HUNG, ANY_RISK))).contains("release-mount");
    }

    @Test
    void theRequestNamesTheOtherPodsThatThePlanNamed() {
        db.in("web");
        world.pod("web").uses("db").runningOn("node1").terminating(MINUTES);
        assertThat(repair(next(world, begin(proposal()))))
                .isEqualTo(new Repair.ReleaseMount(UID, DISK, List.of(World.uidOf("web")), List.of()));

        db.removedFrom("web").removedFrom(POD);
        assertThat(repair(next(world, begin(proposal()))))
                .isEqualTo(new Repair.ReleaseMount(UID, DISK, List.of(), List.of()));
    }

    @Test
    void aLaterMountThatHasGotItsDeviceNumberIsLeftAlone() {
        Journal journal = begin(proposal());
        World later = tornDown();
        later.machine("node1").volume("other").share("nas").in("web").health(Health.SILENT);

        assertThat(verified(next(later, journal))).contains("nothing was forced");
    }

    @Test
    void oneThatAnswersAgainMayStayForANewPod() {
        Journal journal = begin(proposal());
        World later = tornDown();
        later.pod("db-1").uses("db").runningOn("node1");
        later.machine("node1").volume("db").in("db-1").backend(Filesystem.Backend.ISCSI, "nas");

        assertThat(verified(next(later, journal))).contains("nothing was forced");
    }

    @Test
    void mountsThatWereNotProbedPromiseNoCleanShutdown() {
        World later = tornDown();
        later.machine("node1").unseen(Inspection.Part.PROBES);

        assertThat(verified(next(later, begin(proposal())))).contains("it is not known whether node1 can shut down");
    }
}
