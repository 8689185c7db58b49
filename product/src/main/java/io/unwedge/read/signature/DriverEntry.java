package io.unwedge.read.signature;

import io.unwedge.message.Driver;
import io.unwedge.message.Phrase;
import io.unwedge.message.Remedy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.Node;

/** The first document of a driver's file: how the driver is recognised, and its wordings. */
final class DriverEntry extends EntryFields {
    private static final List<String> FIELDS = List.of(
            "driver",
            "names",
            "clues",
            "namespace",
            "podless",
            "controller-pods",
            "controller-container",
            "node-pods",
            "node-container",
            "exclusive-attach",
            "exclusive-evidence",
            "exclusive-unless",
            "signatures");

    DriverEntry(String file, Node entry) {
        super(file, entry, "driver", "driver and names", FIELDS);
    }

    Driver driver(String id, Supplier<List<Remedy>> remedies) {
        List<String> names = each("names", this::text);
        List<Phrase> clues = new ArrayList<>(each("clues", this::phrase));
        names.stream().filter(Driver::qualified).map(Phrase::new).forEach(clues::add);
        List<String> exclusive = each("exclusive-attach", this::text);
        if (!exclusive.isEmpty()) {
            required("exclusive-evidence");
        }
        return new Driver(
                id,
                text(required("driver")),
                names,
                List.copyOf(clues),
                one("namespace", this::text).orElse(""),
                one("podless", this::text).map(Boolean::parseBoolean).orElse(false),
                plugin("controller"),
                plugin("node"),
                exclusive,
                each("exclusive-unless", this::text),
                each("signatures", node -> new SignatureEntry(file, node).signature(false)),
                remedies);
    }

    private Driver.@Nullable Plugin plugin(String role) {
        List<String> labels = each(role + "-pods", this::text);
        return labels.isEmpty() ? null : new Driver.Plugin(labels, text(required(role + "-container")));
    }
}
