package io.unwedge.cli;

import io.unwedge.cluster.ApiWriter;
import io.unwedge.cluster.client.ApiClient;
import io.unwedge.fence.Fencer;
import io.unwedge.fence.FencingConfig;
import io.unwedge.history.SignedJournals;
import io.unwedge.recover.Agenda;
import io.unwedge.recover.Ports;
import io.unwedge.report.Commands;
import io.unwedge.report.Document;
import io.unwedge.report.Format;
import io.unwedge.report.RecoveryFields;
import io.unwedge.report.Terminal;
import io.unwedge.snapshot.NodeName;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** A connection with all that {@code fix} and {@code undo} need, put together from the flags. */
record RecoverySession(
        ClusterSession live,
        FencingConfig fencing,
        Fencer fencer,
        Ports ports,
        Commands commands,
        Terminal out,
        Terminal err,
        Format format)
        implements AutoCloseable {

    static RecoverySession open(
            RecoveryOptions options,
            Invocation invocation,
            Function<ApiClient, FencingConfig> providers,
            List<String> fixFlags,
            String command,
            Set<NodeName> statedOff) {
        Format format = options.output.format();
        ClusterSession live = ClusterSession.open(options.cluster, options.diagnosis, invocation);

        FencingConfig fencing = providers.apply(live.api());
        Fencer fencer = new Fencer(live.api(), live.sources(), () -> fencing);
        StateOption.State stored = options.state.open(live.api());
        Ports ports = new Ports(
                fencer.sources(),
                new ApiWriter(live.api(), live::repair, fencer::carryOut),
                new SignedJournals(stored.journals(), live.api(), command, statedOff),
                stored.locks(),
                live.interruption());
        Terminal out = Terminal.standardOutput(invocation.out(), invocation.environment());
        Terminal err = Terminal.standardError(invocation.err(), invocation.environment());
        return new RecoverySession(
                live, fencing, fencer, ports, options.commands(invocation, fixFlags), out, err, format);
    }

    /** Where the plan and the outcome go. With -o json standard output is the document's alone, and a person still has to see what they approve. */
    Terminal screen() {
        return format.structured() ? err : out;
    }

    /** Writes the document, if one was asked for. */
    void document(Consumer<Document> first, Agenda agenda) {
        if (format.structured()) {
            format.document(out, first.andThen(document -> new RecoveryFields(commands).agenda(document, agenda)));
        }
    }

    /** After Ctrl-C the process ends as soon as this does, so everything is flushed first. */
    @Override
    public void close() {
        out.raw().flush();
        err.raw().flush();
        live.close();
    }
}
