package io.unwedge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.cluster.FakeApi;
import io.unwedge.cluster.Shop;
import io.unwedge.host.VolumeId;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.NodeName;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The whole command, against the API's stand-in and against bundles: db-0 waits on node1 for a disk whose attach never ends. */
class DriverAccountTest {
    private static final String DISKS = "disk.acme.example";
    private static final String LONGHORN = "driver.longhorn.io";
    private static final String RBD = "rook-ceph.rbd.csi.ceph.com";
    private static final String HANDLE = "vol-0aa11";
    private static final String CEPH_HANDLE = "0001-0007-storage-0000000000000002-11111111-2222-3333-4444-555555555555";
    private static final String DENIED = "UnauthorizedOperation: You are not authorized to perform this operation";
    private static final String CONTROLLER_LOG = "acme-csi-controller-0/log?container=plugin";
    private static final String PLUGIN_LOG = "acme-csi-node-1/log?container=plugin";

    private final Instant now = Instant.now();
    private final List<String> objects = new ArrayList<>();
    private FakeApi api;

    @TempDir
    private Path folder;

    @BeforeEach
    void start() throws IOException {
        api = new FakeApi();
    }

    @AfterEach
    void stop() {
        api.close();
    }

    @Test
    void theControllersLogNamesWhyAnAttachHangs() {
        stuck(DISKS, HANDLE, false);
        logs(CONTROLLER_LOG, error(30, "could not attach " + HANDLE + ": " + DENIED));
        for (JsonNode report : List.of(diagnose("-A"), diagnose("-n", "shop", "db-0"))) {
            assertThat(said(report)).containsExactly("backend-denied likely");
            assertThat(evidence(report)).contains("pod/acme/acme-csi-controller-0 plugin log", DENIED);
        }
        assertThat(api.requests())
                .filteredOn(request -> request.contains("/log?"))
                .allMatch(request -> request.contains("tailLines=") && request.contains("limitBytes="))
                .anyMatch(request -> request.contains(PLUGIN_LOG))
                .noneMatch(request -> request.contains("registrar") || request.contains("acme-csi-node-2"));
    }

    @Test
    void aCauseFromTheLogGetsItsSignaturesRemedy() throws IOException {
        stuck(DISKS, HANDLE, false);
        logs(CONTROLLER_LOG, error(30, HANDLE + ": ARR-0417"));
        Path site = Files.writeString(
                folder.resolve("site.yaml"),
                "- {id: upgrading, cause: backend-not-ready, any: ARR-0417, remedy: wait for the firmware}");
        assertThat(diagnose("-A", "--signatures", site.toString())
                        .at("/findings/0")
                        .toString())
                .contains("wait for the firmware");
    }

    @Test
    void aLogThatWasReadIsNotAskedFor() {
        stuck("ebs.csi.aws.com", HANDLE, false);
        hold(driverPod("kube-system", "brain-0", "node2", "", "ebs-plugin", "helper")
                .replace("'name':'brain-0'", "'name':'brain-0','labels':{'app':'ebs-csi-controller'}"));
        logs("brain-0/log", error(30, HANDLE + ": the array is sulking"));
        assertThat(diagnose("-n", "shop", "db-0").at("/findings/0").toString())
                .contains("the array is sulking")
                .doesNotContain("--tail");
    }

    @Test
    void thePluginsLogNamesWhyAMountDoesNotEnd() {
        stuck(DISKS, HANDLE, true);
        logs(CONTROLLER_LOG, error(20, "could not attach " + HANDLE + ": " + DENIED));
        logs(PLUGIN_LOG, error(30, "volume pv-db: mount(2) system call failed: Structure needs cleaning"));
        assertThat(said(diagnose("-A"))).containsExactly("filesystem-corrupt likely");
    }

    @Test
    void aRequestIdTiesAnErrorToTheVolume() {
        stuck(DISKS, HANDLE, false);
        String record = "%1$s {\"level\":\"%2$s\",\"time\":\"%1$s\",\"msg\":\"%3$s\",\"TraceId\":\"%4$s\"}\n";
        String asked = record.formatted(now.minusSeconds(40), "info", "attaching volume " + HANDLE, "t-1")
                + record.formatted(now.minusSeconds(39), "info", "attaching volume vol-0bb22", "t-2");
        api.once(CONTROLLER_LOG, call -> call.reply(200, asked + record.formatted(now, "error", DENIED, "t-2")));
        assertThat(said(diagnose("-A"))).containsExactly("attach-hung likely");
        api.once(CONTROLLER_LOG, call -> call.reply(200, asked + record.formatted(now, "error", DENIED, "t-1")));
        assertThat(said(diagnose("-A"))).containsExactly("backend-denied likely");
    }

    @Test
    void otherVolumesLinesAndErrorsThatAreOverSayNothing() {
        stuck(DISKS, HANDLE, false);
        List<String> logs = List.of(
                error(30, "could not attach vol-0bb22: " + DENIED),
                error(30, "could not attach " + HANDLE + "9 or pv-db-2: " + DENIED),
                error(30, "could not attach vol-0bb22, queued after " + HANDLE + ": " + DENIED),
                error(30, "could not attach the volume: " + DENIED),
                error(1200, "could not attach " + HANDLE + ": " + DENIED),
                line('I', 30, "attach of " + HANDLE + " will not be retried on " + DENIED),
                error(60, "could not attach " + HANDLE + ": " + DENIED)
                        + line('I', 30, "successfully attached " + HANDLE));
        for (String log : logs) {
            api.once(CONTROLLER_LOG, call -> call.reply(200, log));
            JsonNode report = diagnose("-n", "shop", "db-0");
            assertThat(said(report)).as(log).containsExactly("attach-hung likely");
            assertThat(evidence(report)).as(log).doesNotContain("Unauthorized");
        }
    }

    @Test
    void anErrorThatNoSignatureKnowsIsOnlyQuoted() {
        stuck(DISKS, HANDLE, false);
        logs(CONTROLLER_LOG, error(30, HANDLE + ": the array is sulking"));
        JsonNode report = diagnose("-A");
        assertThat(said(report)).containsExactly("attach-hung likely");
        assertThat(evidence(report)).contains("the array is sulking");
    }

    @Test
    void theProvisionersLogNamesWhyAClaimIsPending() {
        driver();
        hold(
                "{'apiVersion':'storage.k8s.io/v1','kind':'StorageClass','metadata':{'name':'fast'},'provisioner':'%s'}"
                        .formatted(DISKS),
                "{'apiVersion':'apps/v1','kind':'StatefulSet','metadata':{'namespace':'acme','name':'acme-csi-controller'}}",
                "{'apiVersion':'v1','kind':'Namespace','metadata':{'name':'shop'}}",
                ("{'apiVersion':'v1','kind':'PersistentVolumeClaim','metadata':{'namespace':'shop','name':'db','uid':'77-ab',"
                                + "'creationTimestamp':'%s'},'spec':{'storageClassName':'fast'},'status':{'phase':'Pending'}}")
                        .formatted(now.minusSeconds(3600)));
        logs(CONTROLLER_LOG, error(30, "could not create pvc-77-ab: " + DENIED));
        assertThat(said(diagnose("-n", "shop"))).containsExactly("backend-denied likely");
    }

    @Test
    void aKnownDriversPodsAreFoundByTheirLabelsWhateverTheyAreCalled() {
        stuck("ebs.csi.aws.com", HANDLE, false);
        hold(driverPod("kube-system", "brain-0", "node2", "", "ebs-plugin", "helper")
                .replace("'name':'brain-0'", "'name':'brain-0','labels':{'app':'ebs-csi-controller'}"));
        logs("brain-0/log", error(30, "could not attach " + HANDLE + ": " + DENIED));
        assertThat(said(diagnose("-n", "shop", "db-0"))).containsExactly("backend-denied likely");
        assertThat(api.requests())
                .filteredOn(request -> request.contains("/log?"))
                .singleElement()
                .asString()
                .contains("container=ebs-plugin");
    }

    @Test
    void aDumpWithoutVolumesIsTiedToTheLogByThePodsEvents() throws IOException {
        String volume = "pvc-11111111-2222-3333-4444-555555555555";
        driver();
        hold(
                Shop.pod("shop", "db-0", "node1", "db", false),
                ("{'apiVersion':'v1','kind':'Event','metadata':{'namespace':'shop','name':'e'},'type':'Warning','reason':'FailedMount',"
                                + "'involvedObject':{'kind':'Pod','namespace':'shop','name':'db-0'},'lastTimestamp':'%s',"
                                + "'message':'MountVolume.MountDevice failed for volume \\'%s\\' : rpc error: code = DeadlineExceeded desc = context deadline exceeded'}")
                        .formatted(now, volume));
        write(
                "dump",
                FakeApi.list("", objects.toArray(String[]::new)) + "\n"
                        + "==== START logs for container plugin of pod acme/acme-csi-node-1 ====\n"
                        + error(30, volume + ": mount(2) system call failed: Structure needs cleaning")
                        + "==== END logs for container plugin of pod acme/acme-csi-node-1 ====\n");
        assertThat(said(files())).containsExactly("filesystem-corrupt likely");
        assertThat(files().at("/findings/0/pods/0/name").asString()).isEqualTo("db-0");
    }

    @Test
    void aTenantsLookalikeIsNotRead() {
        stuck(DISKS, HANDLE, false);
        hold(driverPod("evil", "acme-disk-example-csi-controller", "node1", "", "csi-attacher", "plugin"));
        hold(driverPod("evil", "acme-disk-example-csi-node", "node1", "", "registrar", "plugin"));
        logs("/evil/pods/", error(30, "could not attach " + HANDLE + ": " + DENIED));
        assertThat(said(diagnose("-A"))).containsExactly("attach-hung likely");
        assertThat(api.requests()).noneMatch(request -> request.contains("/evil/"));
    }

    @Test
    void fixReadsNeitherLogsNorCustomResources() {
        stuck(LONGHORN, HANDLE, false);
        hold(driverPod("longhorn-system", "longhorn-csi-plugin-1", "node1", LONGHORN, "registrar", "plugin"));
        longhorn("detached", "faulted", "", "True", "node1", "2026-01-01T00:00:00Z");
        String plan = run("fix", "-A", "--dry-run", "--state-namespace=kube-system");
        assertThat(plan).contains("attach").doesNotContain("backend-not-ready");
        assertThat(api.requests())
                .anyMatch(request -> request.contains("/volumeattachments"))
                .noneMatch(request -> request.contains("/log?") || request.contains("longhorn.io/v1beta2"));
        assertThat(said(diagnose("-A"))).containsExactly("backend-not-ready confirmed");
    }

    @Test
    void aHealthyClusterCostsNoFurtherRequest() {
        stuck(LONGHORN, HANDLE, true);
        objects.replaceAll(object -> object.contains("db-0") ? Shop.pod("shop", "db-0", "node1", "db", true) : object);
        assertThat(said(diagnose("-A"))).isEmpty();
        assertThat(api.requests()).hasSize(Kind.listed().size());
    }

    @Test
    void aRefusalOrAMissingDefinitionIsAGapAndLowersNothing() {
        stuck(LONGHORN, HANDLE, false);
        hold(driverPod("longhorn-system", "longhorn-csi-plugin-1", "node1", LONGHORN, "registrar", "plugin"));
        api.always("/log?", call -> call.refuse(403, "no"));
        JsonNode report = diagnose("-A");
        assertThat(said(report)).containsExactly("attach-hung likely");
        assertThat(report.path("missing").toString())
                .contains(
                        "the log of container plugin in pod/longhorn-system/longhorn-csi-plugin-1",
                        "forbidden",
                        "the volumes.longhorn.io in namespace longhorn-system");
    }

    @ParameterizedTest
    @CsvSource({
        "false, detached, faulted, '', True, node2, 2026-01-01T00:00:00Z, backend-not-ready confirmed, no healthy replica",
        "false, detached, unknown, '', False, '', '', backend-not-ready confirmed, finds no disk",
        "false, attached, healthy, node2, True, node2, '', stale-attachment likely, attached to node2",
        "true, detached, unknown, '', True, node2, '', backend-not-ready likely, has detached",
        "false, attached, degraded, node1, False, '', '', attach-hung likely, hangs",
        "false, attaching, degraded, '', False, '', '', attach-hung likely, hangs",
        "false, attaching, unknown, '', True, node2, '', attach-hung likely, hangs"
    })
    void longhornsObjectsSettleWhatTheyCan(
            boolean attached,
            String state,
            String robustness,
            String node,
            String scheduled,
            String replicaNode,
            String failedAt,
            String expected,
            String summary) {
        stuck(LONGHORN, HANDLE, attached);
        longhorn(state, robustness, node, scheduled, replicaNode, failedAt);
        JsonNode report = diagnose("-A");
        assertThat(said(report)).containsExactly(expected);
        assertThat(report.at("/findings/0/summary").asString()).contains(summary);
        assertThat(evidence(report)).contains("its state is " + state);
    }

    @ParameterizedTest
    @CsvSource({
        "HEALTH_ERR, OSD_FULL, 30, backend-not-ready likely",
        "HEALTH_ERR, error, 30, backend-not-ready likely",
        "HEALTH_WARN, PG_AVAILABILITY, 30, backend-not-ready likely",
        "HEALTH_ERR, OSD_FULL, 7200, attach-hung likely",
        "HEALTH_ERR, OSD_SCRUB_ERRORS, 30, attach-hung likely",
        "HEALTH_ERR, MDS_ALL_DOWN, 30, attach-hung likely",
        "HEALTH_WARN, OSD_NEARFULL, 30, attach-hung likely"
    })
    void onlyACurrentCephCheckThatBlocksTheVolumeIsACause(String health, String check, int age, String expected) {
        stuck(RBD, CEPH_HANDLE, false);
        serve("/apis/ceph.rook.io/v1/namespaces/storage/cephclusters", ceph(health, check, age));
        JsonNode report = diagnose("-A");
        assertThat(said(report)).containsExactly(expected);
        assertThat(evidence(report)).contains(health, check);
    }

    @Test
    void aCollectionHoldsBothWithoutSecretsAndGivesTheSameAnswer() throws IOException {
        stuck(RBD, CEPH_HANDLE, false);
        hold(driverPod("rook-ceph", "csi-rbdplugin-1", "node1", RBD, "driver-registrar", "csi-rbdplugin"));
        serve("/cephclusters", ceph("HEALTH_ERR", "OSD_FULL", 30));
        logs(
                "csi-rbdplugin-1/log",
                line('I', 40, "GRPC request: {\"secrets\":{\"userKey\":\"hunter2-planted\"},\"volume_id\":\"x\"}")
                        + error(30, "ID: 7 Req-ID: " + CEPH_HANDLE + " the map is slow, password=hunter2-planted"));
        String archive = folder.resolve("incident.tar.gz").toString();
        JsonNode live = diagnose("-A");
        run("collect", "-o", archive);
        JsonNode replayed = JsonMapper.shared().readTree(command("-f", archive, "-o", "json"));
        assertThat(said(replayed)).containsExactly("backend-not-ready likely");
        for (JsonNode report : List.of(live, replayed)) {
            assertThat(evidence(report)).contains("the map is slow", "OSD_FULL").doesNotContain("hunter2");
            assertThat(report.path("missing").toString()).doesNotContain("cephclusters", "the log of");
        }
        try (InputStream tar = new GZIPInputStream(Files.newInputStream(Path.of(archive)))) {
            assertThat(new String(tar.readAllBytes(), StandardCharsets.UTF_8))
                    .contains("\"schema\" : 1")
                    .doesNotContain("hunter2");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "must-gather/namespaces/acme/pods/acme-csi-controller-0/plugin/plugin/logs/current.log",
                "support-bundle/cluster-resources/pods/logs/acme/acme-csi-controller-0/plugin.log",
                "supportbundle_1/logs/acme/acme-csi-controller-0/plugin.log",
                "dump/acme/acme-csi-controller-0/logs.txt"
            })
    void aBundlesDriverLogCountsAsALiveOne(String path) throws IOException {
        stuck(DISKS, HANDLE, false);
        write("objects.json", FakeApi.list("", objects.toArray(String[]::new)));
        write(path, error(30, "could not attach " + HANDLE + ": " + DENIED));
        assertThat(said(files())).containsExactly("backend-denied likely");
        write(path, error(30, "could not attach vol-0bb22: " + DENIED));
        assertThat(said(files())).containsExactly("attach-hung likely");
    }

    @Test
    void inABundleTooARequestIdTiesAnErrorThatHasNoWordOfStorage() throws IOException {
        stuck(DISKS, HANDLE, false);
        write("objects.json", FakeApi.list("", objects.toArray(String[]::new)));
        String path = "dump/acme/acme-csi-controller-0/logs.txt";
        String asked = line('I', 40, "attaching volume " + HANDLE + " traceID=t-1");
        write(path, asked + error(30, DENIED + " traceID=t-2"));
        assertThat(said(files())).containsExactly("attach-hung likely");
        write(path, asked + error(30, DENIED + " traceID=t-1"));
        assertThat(said(files())).containsExactly("backend-denied likely");
    }

    @Test
    void aBundlesLonghornVolumeCountsInItsOldFormAndWithQuotedNulls() throws IOException {
        stuck(LONGHORN, HANDLE, false);
        write("objects.json", FakeApi.list("", objects.toArray(String[]::new)));
        write("supportbundle_1/yamls/namespaced/longhorn-system/longhorn.io/v1beta1/volumes.yaml", """
                apiVersion: v1
                items:
                - apiVersion: longhorn.io/v1beta1
                  kind: Volume
                  metadata:
                    name: vol-0aa11
                    namespace: longhorn-system
                  status:
                    conditions:
                      scheduled:
                        message: "null"
                        reason: ReplicaSchedulingFailure
                        status: "False"
                        type: scheduled
                    currentNodeID: "null"
                    robustness: unknown
                    state: detached
                kind: List
                """);
        assertThat(said(files())).containsExactly("backend-not-ready likely");
        assertThat(evidence(files())).contains("ReplicaSchedulingFailure").doesNotContain("null");
    }

    @Test
    void aPasteOfTheStorageSystemsObjectsAloneIsJudged() throws IOException {
        write("ceph.json", ceph("HEALTH_ERR", "OSD_FULL", 30));
        assertThat(said(files())).containsExactly("backend-not-ready likely");
        write("ceph.json", ceph("HEALTH_WARN", "OSD_NEARFULL", 30));
        write("volume.json", longhornVolume("attached", "degraded", "node1", "False"));
        assertThat(said(files())).isEmpty();
        write("volume.json", longhornVolume("detached", "faulted", "", "True"));
        assertThat(said(files())).containsExactly("backend-not-ready confirmed");
    }

    @ParameterizedTest
    @CsvSource({
        "csi.vsphere.vmware.com, vsphere-csi-controller, vsphere-syncer, attach-hung likely",
        "csi.vsphere.vmware.com, vsphere-csi-controller, vsphere-csi-controller, driver-unavailable likely",
        "csi.trident.netapp.io, trident-main, trident-autosupport, attach-hung likely",
        "csi.trident.netapp.io, trident-main, trident-main, driver-unavailable likely"
    })
    void aVendorsSidecarThatIsDownStopsNoAttach(String driver, String plugin, String down, String expected) {
        stuck(driver, HANDLE, false);
        String[] containers = Stream.of("csi-attacher", plugin, down).distinct().toArray(String[]::new);
        hold(
                driverPod("vendor", "node-x", "node1", driver, "node-driver-registrar"),
                crashing(driverPod("vendor", driver.split("\\.", -1)[1] + "-0", "node2", "", containers), down));
        assertThat(said(diagnose("-A"))).containsExactly(expected);
    }

    @ParameterizedTest
    @CsvSource({"ebs.csi.aws.com, true", "ebs.csi.eks.amazonaws.com, false"})
    void theEbsAddOnsPodsAreNotThoseOfAutoMode(String driver, boolean blamed) {
        stuck(driver, HANDLE, false);
        hold(crashing(
                        driverPod("kube-system", "ebs-csi-controller-0", "node2", "", "csi-attacher", "ebs-plugin"),
                        "ebs-plugin")
                .replace("'metadata':{", "'metadata':{'labels':{'app':'ebs-csi-controller'},"));
        JsonNode report = diagnose("-A");
        assertThat(said(report)).containsExactly(blamed ? "driver-unavailable likely" : "attach-hung likely");
        assertThat(report.at("/findings").toString().contains("ebs-csi-controller"))
                .isEqualTo(blamed);
    }

    @Test
    void autoModesDriverIsNotLookedForAmongANodesPods() {
        unregistered("ebs.csi.eks.amazonaws.com");
        assertThat(diagnose("-A").at("/findings/0").toString())
                .contains("is not registered on node1", "only on Auto Mode")
                .doesNotContain("looks like the driver's");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "pd.csi.storage.gke.io"})
    void gkesPluginIsFoundWithOrWithoutItsSocket(String socket) {
        unregistered("pd.csi.storage.gke.io");
        hold(
                crashing(
                        driverPod(
                                "kube-system",
                                "pdcsi-node-x7k2p",
                                "node1",
                                socket,
                                "csi-driver-registrar",
                                "gce-pd-driver"),
                        "gce-pd-driver"),
                driverPod(
                        "kube-system",
                        "filestore-node-b4m9q",
                        "node1",
                        "filestore.csi.storage.gke.io",
                        "csi-driver-registrar",
                        "gcp-filestore-driver"));
        assertThat(evidence(diagnose("-A")))
                .contains("pdcsi-node-x7k2p is down: container gce-pd-driver")
                .doesNotContain("filestore", "looks like the driver's");
    }

    @ParameterizedTest
    @CsvSource({"disk.csi.azure.com, true", "file.csi.azure.com, false"})
    void aWindowsPluginIsKnownByItsSocketToo(String driver, boolean named) {
        unregistered(driver);
        String path = "C:/var/lib/kubelet/plugins/disk.csi.azure.com/".replace("/", "\\\\");
        hold(driverPod("kube-system", "csi-azuredisk-node-win-x", "node1", "x", "node-driver-registrar", "azuredisk")
                .replace("/var/lib/kubelet/plugins/x", path));
        assertThat(evidence(diagnose("-A")).contains("csi-azuredisk-node-win-x"))
                .isEqualTo(named);
    }

    private void unregistered(String driver) {
        stuck(driver, HANDLE, true);
        hold("{'apiVersion':'storage.k8s.io/v1','kind':'CSINode','metadata':{'name':'node1'},'spec':{'drivers':[]}}");
    }

    private static String crashing(String pod, String container) {
        String status = "{'name':'" + container + "','containerID':'c://1','state':";
        return pod.replace("'status':'True'", "'status':'False'")
                .replace(status + "{'running':{}}", status + "{'waiting':{'reason':'CrashLoopBackOff'}}");
    }

    private void stuck(String driver, String handle, boolean attached) {
        driver();
        hold(
                Shop.pod("shop", "db-0", "node1", "db", false),
                "{'apiVersion':'v1','kind':'PersistentVolumeClaim','metadata':{'namespace':'shop','name':'db'},"
                        + "'spec':{'volumeName':'pv-db'},'status':{'phase':'Bound'}}",
                ("{'apiVersion':'v1','kind':'PersistentVolume','metadata':{'name':'pv-db'},'spec':{'accessModes':['ReadWriteOnce'],"
                                + "'claimRef':{'namespace':'shop','name':'db'},'csi':{'driver':'%s','volumeHandle':'%s'}},'status':{'phase':'Bound'}}")
                        .formatted(driver, handle),
                ("{'apiVersion':'storage.k8s.io/v1','kind':'VolumeAttachment','metadata':{'name':'%s','creationTimestamp':'%s'},"
                                + "'spec':{'attacher':'%s','nodeName':'node1','source':{'persistentVolumeName':'pv-db'}},'status':{'attached':%s}}")
                        .formatted(
                                new VolumeId("pv-db", driver, handle).attachmentOn(new NodeName("node1")),
                                now.minusSeconds(3600),
                                driver,
                                attached));
        String listed = attached ? "{'name':'kubernetes.io/csi/" + driver + "^" + handle + "'}" : "";
        for (String node : List.of("node1", "node2")) {
            hold(("{'apiVersion':'v1','kind':'Node','metadata':{'name':'%s'},'status':{'volumesAttached':[%s],"
                            + "'conditions':[{'type':'Ready','status':'True','lastHeartbeatTime':'%s'}]}}")
                    .formatted(node, node.equals("node1") ? listed : "", now));
        }
    }

    private void driver() {
        hold(
                driverPod("acme", "acme-csi-controller-0", "node2", "", "csi-attacher", "csi-provisioner", "plugin"),
                driverPod("acme", "acme-csi-node-1", "node1", DISKS, "node-driver-registrar", "plugin"),
                driverPod("acme", "acme-csi-node-2", "node2", DISKS, "node-driver-registrar", "plugin"));
    }

    private static String driverPod(String namespace, String name, String node, String socket, String... containers) {
        return ("{'apiVersion':'v1','kind':'Pod','metadata':{'namespace':'%s','name':'%s'},'spec':{'nodeName':'%s','volumes':[%s]},"
                        + "'status':{'phase':'Running','conditions':[{'type':'Ready','status':'True'}],'containerStatuses':[%s]}}")
                .formatted(
                        namespace,
                        name,
                        node,
                        socket.isEmpty()
                                ? ""
                                : "{'name':'socket','hostPath':{'path':'/var/lib/kubelet/plugins/" + socket + "'}}",
                        Arrays.stream(containers)
                                .map("{'name':'%s','containerID':'c://1','state':{'running':{}}}"::formatted)
                                .collect(Collectors.joining(",")));
    }

    private void longhorn(
            String state, String robustness, String node, String scheduled, String replicaNode, String failedAt) {
        serve("/v1beta2/namespaces/longhorn-system/volumes", longhornVolume(state, robustness, node, scheduled));
        serve(
                "/v1beta2/namespaces/longhorn-system/replicas",
                json(
                        ("{'apiVersion':'longhorn.io/v1beta2','kind':'Replica','metadata':{'namespace':'longhorn-system','name':'r-1'},"
                                        + "'spec':{'volumeName':'%s','nodeID':'%s','failedAt':'%s'}}")
                                .formatted(HANDLE, replicaNode, failedAt)));
    }

    private static String longhornVolume(String state, String robustness, String node, String scheduled) {
        return json(
                ("{'apiVersion':'longhorn.io/v1beta2','kind':'Volume','metadata':{'namespace':'longhorn-system','name':'%s'},"
                                + "'spec':{'accessMode':'rwo'},'status':{'state':'%s','robustness':'%s','currentNodeID':'%s',"
                                + "'conditions':[{'type':'Scheduled','status':'%s','message':'insufficient storage'}]}}")
                        .formatted(HANDLE, state, robustness, node, scheduled));
    }

    private String ceph(String health, String check, int age) {
        return json(
                ("{'apiVersion':'ceph.rook.io/v1','kind':'CephCluster','metadata':{'namespace':'storage','name':'main'},"
                                + "'spec':{'cephConfig':{'mgr':{'dashboard/login':'hunter2'}}},"
                                + "'status':{'ceph':{'health':'%s','lastChecked':'%s','details':{'%s':{'message':'1 of them'}}}}}")
                        .formatted(health, now.minusSeconds(age), check));
    }

    private static String json(String singleQuoted) {
        return singleQuoted.replace('\'', '"');
    }

    private void hold(String... more) {
        Arrays.stream(more).map(DriverAccountTest::json).forEach(objects::add);
    }

    private void serve(String path, String object) {
        api.always(path, call -> call.reply(200, FakeApi.list("", object)));
    }

    private void logs(String path, String text) {
        api.always(path, call -> call.reply(200, text));
    }

    private String error(int age, String text) {
        return line('E', age, text);
    }

    /** The kubelet's time comes first, and outranks the one in klog's header. */
    private String line(char level, int age, String text) {
        return now.minusSeconds(age) + " " + level + "0101 00:00:00.000000       1 driver.go:10] " + text + "\n";
    }

    private void write(String path, String text) throws IOException {
        Files.createDirectories(folder.resolve(path).getParent());
        Files.writeString(folder.resolve(path), text);
    }

    private JsonNode files() {
        return JsonMapper.shared().readTree(command("-f", folder.toString(), "-o", "json"));
    }

    private JsonNode diagnose(String... scope) {
        return JsonMapper.shared()
                .readTree(run(
                        Stream.concat(Stream.of(scope), Stream.of("-o", "json")).toArray(String[]::new)));
    }

    private String run(String... arguments) {
        api.hold(objects.toArray(String[]::new));
        objects.clear();
        return command(Stream.concat(Stream.of(arguments), Stream.of("--server=" + api.url()))
                .toArray(String[]::new));
    }

    private String command(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.run(
                List.of(arguments),
                new Invocation(
                        "unwedge",
                        InputStream.nullInputStream(),
                        new PrintWriter(out),
                        new PrintWriter(err),
                        Map.of("HOME", folder.toString()),
                        false));
        assertThat(status).as("%s", err).isNotEqualTo(Exit.USAGE);
        return out.toString();
    }

    private static List<String> said(JsonNode report) {
        return report.required("findings")
                .valueStream()
                .map(finding -> finding.path("cause").asString() + " "
                        + finding.path("confidence").asString())
                .toList();
    }

    private static String evidence(JsonNode report) {
        return report.at("/findings/0/evidence").toString();
    }
}
