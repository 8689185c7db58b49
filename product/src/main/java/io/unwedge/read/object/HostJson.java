package io.unwedge.read.object;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.unwedge.host.Inspection;
import io.unwedge.snapshot.UserError;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The JSON form of what a node reports. A missing field is an error, so that a cut or edited file never reads as an empty node. */
public final class HostJson {
    public static final int VERSION = 1;
    /** The {@code kind} of what {@code unwedge node inspect -o json} prints. */
    public static final String INSPECTION = "UnwedgeInspection";

    public static final JsonMapper MAPPER = RecordJson.builder()
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .withConfigOverride(
                    List.class, list -> list.setNullHandling(JsonSetter.Value.forValueNulls(Nulls.FAIL, Nulls.FAIL)))
            .withConfigOverride(
                    Map.class, map -> map.setNullHandling(JsonSetter.Value.forValueNulls(Nulls.FAIL, Nulls.FAIL)))
            .build();

    private HostJson() {}

    public static ObjectNode write(Inspection inspection) {
        ObjectNode document = MAPPER.createObjectNode().put("kind", INSPECTION).put("schema", VERSION);
        return document.setAll(MAPPER.<ObjectNode>valueToTree(inspection));
    }

    /** The place names the file or the node in an error. */
    public static Inspection read(JsonNode document, String place) {
        if (document.path("schema").asInt(0) != VERSION) {
            throw new UserError(
                    place + " has schema " + document.path("schema") + ", but this Unwedge reads schema " + VERSION);
        }
        // Inspections that were saved without this field did not look for bare directories.
        for (JsonNode pod : document.path("pods")) {
            if (pod instanceof ObjectNode directory && !directory.has("bare")) {
                directory.putArray("bare");
            }
        }
        // A node that does not send this field refuses to release any SMB share.
        for (JsonNode each : document.path("filesystems")) {
            if (each instanceof ObjectNode filesystem && !filesystem.has("hard")) {
                filesystem.put("hard", false);
            }
        }
        try {
            Inspection inspection = MAPPER.treeToValue(document, Inspection.class);
            if (Stream.of("taken", "machine", "kubelet")
                    .anyMatch(field -> !document.path(field).isObject())) {
                throw new UserError(place + " is not whole: it does not say where it was taken");
            }
            return inspection;
        } catch (JacksonException broken) {
            throw new UserError(place + " is not whole: " + broken.getOriginalMessage(), broken);
        }
    }
}
