package io.unwedge.diagnose.host;

import io.unwedge.cause.Cause;
import io.unwedge.cause.Confidence;
import io.unwedge.cause.Stage;
import io.unwedge.diagnose.Evidence;
import io.unwedge.diagnose.Facts;
import io.unwedge.diagnose.RuleMatch;
import io.unwedge.host.Filesystem;
import io.unwedge.snapshot.Pod;
import io.unwedge.text.English;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A mounted file system does not answer. That blocks a teardown; where every pod on that server is meant to run, it is only unreachable. */
final class SilentFilesystem implements HostRule {
    private static final int PROCESSES_SHOWN = 2;

    @Override
    public Optional<RuleMatch> at(InspectedVolume site, Facts facts) {
        Filesystem filesystem = site.filesystem()
                .filter(each -> each.health() == Filesystem.Health.SILENT)
                .orElse(null);
        if (filesystem == null || site.starting()) {
            return Optional.empty();
        }
        String server = filesystem.server().isEmpty() && site.disk() != null
                ? site.disk().source().server()
                : filesystem.server();
        Object root = server.isEmpty() ? site.node() : server;
        String storage = server.isEmpty() ? "its storage" : "its server " + server;
        List<Evidence> waiters = waiters(site, filesystem);
        Evidence silence = new Evidence(
                site.source(),
                filesystem.describe() + " does not answer (" + filesystem.detail()
                        + (filesystem.pending() == null || filesystem.pending() == 0
                                ? ""
                                : "; " + English.count(filesystem.pending(), "request") + " pending")
                        + ")");
        if (site.leaving() || site.unclaimed()) {
            // One slow answer can be mere load. A pod that outlives its deletion, or a process that is stuck, is not.
            RuleMatch.Builder match = site.verdict(
                            Cause.UNMOUNT_HUNG,
                            site.leaving() || !waiters.isEmpty() ? Confidence.CONFIRMED : Confidence.LIKELY,
                            site.teardownStage(),
                            root)
                    .evidence(List.of(silence))
                    .evidence(waiters);
            List<String> others = staying(site, filesystem, facts)
                    .map(pod -> pod.ref().path())
                    .toList();
            if (!others.isEmpty()) {
                match.evidence(
                        site.source(), "it is shared with " + English.list(others) + ", which should go on running");
            }
            return Optional.of(match.says((nodes, volumes) ->
                    volumes + " cannot be unmounted on " + nodes + ": " + storage + " is not answering"));
        }
        boolean blocksTeardown = site.seen().filesystems().stream()
                .filter(each -> each.health() == Filesystem.Health.SILENT)
                .filter(each -> each.server().equals(filesystem.server()))
                .anyMatch(
                        each -> staying(site, each, facts).count() < each.pods().size());
        return blocksTeardown
                ? Optional.empty()
                : Optional.of(site.verdict(
                                Cause.BACKEND_UNREACHABLE,
                                waiters.isEmpty() ? Confidence.LIKELY : Confidence.CONFIRMED,
                                Stage.USE,
                                root)
                        .definite()
                        .evidence(List.of(silence))
                        .evidence(waiters)
                        .says((nodes, volumes) ->
                                volumes + " hangs on " + nodes + ": " + storage + " is not answering"));
    }

    private static Stream<Pod> staying(InspectedVolume site, Filesystem filesystem, Facts facts) {
        return facts.snapshot().podsOn(site.node()).stream()
                .filter(pod -> !pod.deleting() && !pod.finished())
                .filter(pod -> filesystem.pods().stream().anyMatch(uid -> uid.equals(pod.uid())));
    }

    private static List<Evidence> waiters(InspectedVolume site, Filesystem filesystem) {
        Stream<String> blocked = site.seen().blocked().stream()
                .filter(each -> filesystem.device().equals(each.device()))
                .map(each -> each.process().describe() + " is blocked on it in the kernel (state D)"
                        + (each.waitsIn().isEmpty() ? "" : ", in " + each.waitsIn()));
        Stream<String> unmounts = site.seen().operations().stream()
                .filter(operation -> filesystem.mounts().stream()
                        .anyMatch(mount -> operation.paths().contains(mount.path())))
                .map(operation -> operation.process().describe() + " has not returned");
        return Stream.concat(blocked, unmounts)
                .limit(PROCESSES_SHOWN)
                .map(text -> new Evidence(site.source(), text))
                .toList();
    }
}
