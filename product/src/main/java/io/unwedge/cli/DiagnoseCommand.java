package io.unwedge.cli;

import io.unwedge.diagnose.Diagnoser;
import io.unwedge.diagnose.Diagnosis;
import io.unwedge.diagnose.Scope;
import io.unwedge.gather.Gathered;
import io.unwedge.read.signature.SignatureFiles;
import io.unwedge.report.Commands;
import io.unwedge.report.Format;
import io.unwedge.report.Report;
import io.unwedge.report.Terminal;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.Snapshot;
import io.unwedge.snapshot.UserError;
import java.io.File;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The command without a name. */
@Command(description = "Finds pods that are stuck on their volumes and says why. It never writes.")
final class DiagnoseCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Mixin
    private ScopeOptions scope;

    @Option(
            names = {"-f", "--filename"},
            paramLabel = "PATH",
            description = "Read a file, folder, archive or - in place of a cluster. Repeats.")
    private List<String> files = new ArrayList<>();

    @Option(
            names = "--now",
            paramLabel = "TIME",
            description = "With -f: measure waits up to this time (default: the latest time in the files).")
    private @Nullable String now;

    @Option(
            names = {"-w", "--watch"},
            description = "Keep the diagnosis current. In a pipe, print one line for each change.")
    private boolean watch;

    @Mixin
    private OutputOption.ForDiagnosis output;

    @Mixin
    private DiagnosisOptions diagnosis;

    @Mixin
    private ClusterOptions cluster;

    DiagnoseCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        Format format = output.format();
        Report report;
        if (watch) {
            report = watched(format);
        } else {
            report = files.isEmpty() ? fromCluster(this::once) : fromFiles();
            format.print(report, Terminal.standardOutput(invocation.out(), invocation.environment()));
        }
        if (!report.findings().isEmpty()) {
            return Exit.FINDINGS;
        }
        return Exit.missesSubject(report, diagnosis.nodeExec().isPresent()) ? Exit.REFUSED : Exit.OK;
    }

    private Report fromFiles() {
        scope.refuseFileAsTarget();
        Scope asked = scope.recorded();
        SignatureFiles.loadAhead();
        Diagnoser diagnoser = diagnosis.consultingDiagnoser();
        Snapshot snapshot = FileInput.read(files, now == null ? null : time(now), invocation);
        return report(
                snapshot,
                new FixHints(snapshot, diagnoser.diagnose(snapshot, asked), asked, scope.words(asked)),
                asked);
    }

    private Report fromCluster(BiFunction<ClusterSession, Scope, Report> read) {
        if (now != null) {
            throw new UserError("--now needs -f: with a live cluster, the API server's clock is used");
        }
        try (ClusterSession live = ClusterSession.toRead(cluster, diagnosis, invocation, null)) {
            Scope asked = scope.live(live.api().namespace()).withMachines(diagnosis.reachesEveryNode());
            return read.apply(live, asked);
        }
    }

    private Report once(ClusterSession live, Scope asked) {
        Gathered gathered = live.withProgress(invocation, () -> live.gatherer().diagnose(asked));
        return report(live, gathered, asked);
    }

    private Report watched(Format format) {
        if (!files.isEmpty()) {
            throw new UserError("--watch needs a live cluster: leave out -f");
        }
        // It is never armed, since Ctrl-C may end a diagnosis at any point. The session's own leaves the nodes.
        try (Interruption pace = new Interruption(() -> {})) {
            Watching watching = new Watching(invocation, format, pace);
            return fromCluster((live, asked) ->
                    watching.follow(() -> once(live, asked), () -> whileItExists(live, asked), live.api()::now));
        }
    }

    /** A target that has been deleted is no error by now. It may come back, as a StatefulSet's pod does. */
    private Report whileItExists(ClusterSession live, Scope asked) {
        Gathered gathered = live.gatherer()
                .diagnoseIfPresent(asked)
                .orElseGet(() -> new Gathered(
                        new Snapshot.Builder().buildLive(live.api().now()),
                        new Diagnosis(List.of(), List.of(), List.of(asked.target() + " no longer exists"), List.of())));
        return report(live, gathered, asked);
    }

    private Report report(ClusterSession live, Gathered gathered, Scope asked) {
        Snapshot snapshot = gathered.snapshot();
        FixHints hints = new FixHints(gathered.snapshot(), gathered.diagnosis(), asked, scope.words(asked));
        if (!hints.isEmpty() && !live.sources().hasMoreThan(FixHints.MOST_NODES, Kind.NODE)) {
            hints.plan(
                    live.sources(),
                    snapshot,
                    diagnosis.diagnoser().diagnose(snapshot, asked).findings());
        }
        return report(snapshot, hints, asked).from(live.name());
    }

    private Report report(Snapshot snapshot, FixHints hints, Scope asked) {
        Commands commands = new Commands(invocation.programWords(), cluster.repeatable())
                .withNodeExec(diagnosis.nodeExec())
                .withFixFlags(scope.repeatable())
                .withFixFlags(diagnosis.repeatable());
        Diagnosis shown = QuarantinedNodes.addTo(hints.withRefusals(), snapshot, asked);
        return Report.of(snapshot, shown, asked).suggesting(commands, hints::of, scope.tips(asked, shown, this::again));
    }

    /** This command with another scope. Standard input and a shell's pipes cannot be read twice, so then there is none. */
    private List<String> again(List<String> scopeFlags) {
        if (files.stream().anyMatch(file -> !new File(file).isFile() && !new File(file).isDirectory())) {
            return List.of();
        }
        List<String> words = new ArrayList<>(invocation.programWords());
        words.addAll(scopeFlags);
        files.forEach(file -> words.addAll(List.of("-f", file)));
        if (now != null) {
            words.add("--now=" + now);
        }
        diagnosis.nodeExec().ifPresent(command -> words.addAll(List.of("--node-exec", command)));
        words.addAll(diagnosis.repeatable());
        words.addAll(cluster.repeatable());
        return words;
    }

    /** A time without a zone is UTC, as Kubernetes' own are. */
    private static Instant time(String text) {
        String written = text.strip().toUpperCase(Locale.ROOT).replaceFirst(" ", "T");
        try {
            return OffsetDateTime.parse(written.matches(".*T[0-9:.]+") ? written + "Z" : written)
                    .toInstant();
        } catch (DateTimeParseException malformed) {
            throw new UserError("--now '" + text + "' is not a time such as 2026-01-31T12:00:00Z", malformed);
        }
    }
}
