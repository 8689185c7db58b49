package io.unwedge.cli;

import io.unwedge.recover.Agenda;
import io.unwedge.recover.Executor;
import io.unwedge.recover.Recovery;
import io.unwedge.report.RecoveryText;
import io.unwedge.snapshot.UserError;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import picocli.CommandLine.Option;

/** The flags by which work is approved, and the dialogue that shows an agenda, asks and carries it out. */
final class Approval {
    @Option(names = "--dry-run", description = "Show the plan and write nothing.")
    private boolean dryRun;

    /** As names and not values, since an optional value would swallow a TARGET that follows. */
    @Option(
            names = {"--dry-run=client", "--dry-run=server"},
            hidden = true)
    private boolean kubectlDryRun;

    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask for confirmation.")
    private boolean yes;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "How long to wait for the result (default 10m).")
    private Duration timeout = Duration.ofMinutes(10);

    boolean dryRun() {
        return dryRun || kubectlDryRun;
    }

    /** Whether there is neither a yes nor anyone to ask. */
    boolean impossible(Invocation invocation) {
        return !dryRun() && !yes && !invocation.terminal();
    }

    /** Returns the agenda with its outcomes. */
    Agenda finish(Invocation invocation, RecoverySession run, Agenda agenda) {
        return conduct(invocation, run, agenda, RecoveryText::agenda, Executor::finish);
    }

    Agenda abandon(Invocation invocation, RecoverySession run, Agenda agenda) {
        return conduct(invocation, run, agenda, RecoveryText::toAbandon, Executor::abandon);
    }

    private Agenda conduct(
            Invocation invocation,
            RecoverySession run,
            Agenda agenda,
            BiConsumer<RecoveryText, Agenda> show,
            BiFunction<Executor, Agenda, Agenda> work) {

        RecoveryText text = new RecoveryText(run.screen(), run.commands(), false);
        show.accept(text, agenda);
        if (dryRun() || impossible(invocation)) {
            return agenda;
        }
        if (run.screen().raw().checkError()) {
            throw new UserError("nothing was changed, because the plan could not be shown");
        }
        Agenda result;
        // With nothing to approve the executor still runs, to remove the lock of a run that died at its very end.
        if (yes
                || !agenda.hasWork()
                || Confirmation.ask(invocation, () -> run.err().prompt("Go ahead? [y/N]"))) {
            run.live().interruption().arm(() -> invocation.warn("stopping after the current write"));
            boolean several = agenda.recoveries().stream()
                            .filter(recovery -> recovery.status() == Recovery.Status.PLANNED)
                            .count()
                    > 1;
            RecoveryText progress = new RecoveryText(run.err(), run.commands(), several);
            result = work.apply(new Executor(run.ports(), progress, timeout), agenda);
        } else {
            result = agenda.declined();
        }
        text.outcomes(agenda, result);
        return result;
    }

    /** @param findings whether there were any, which a dry run reports */
    int exitStatus(Invocation invocation, Agenda agenda, boolean findings) {
        if (impossible(invocation)) {
            invocation.warn("there is no terminal to ask at: give --yes to go ahead, or --dry-run to see the plan");
            return Exit.USAGE;
        }
        List<Recovery> all = agenda.recoveries();
        if (all.stream()
                .anyMatch(recovery -> recovery.status() == Recovery.Status.UNVERIFIED
                        || recovery.status() == Recovery.Status.INTERRUPTED)) {
            return Exit.UNVERIFIED;
        }
        Set<Recovery.Status> unfixed = EnumSet.of(
                Recovery.Status.REFUSED,
                Recovery.Status.UNPLACED,
                Recovery.Status.DECLINED,
                Recovery.Status.NO_AUTOMATIC_FIX);
        if (all.stream()
                .anyMatch(recovery -> unfixed.contains(recovery.status())
                        || !recovery.refusals().isEmpty())) {
            return Exit.REFUSED;
        }
        return dryRun() && (findings || all.stream().anyMatch(Recovery::resumed)) ? Exit.FINDINGS : Exit.OK;
    }
}
