/** MLSysOps's description of a node. The agents do not check it, so a mistake would only show as a node that is never used. */
import { z } from "zod";

export const CONTINUUM_LAYERS = ["cloud", "far_edge", "edge_infrastructure", "edge"] as const;

/** A map in which every key may be left out. */
function some<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape).partial();
}

const text = z.string();
const number = z.number();
const amount = z.int().min(0);
const oneOf = (...choices: [string, ...string[]]) => z.enum(choices);

const range = { measurement_min: number, measurement_max: number, accuracy: number };
const knownSensor = (models: [string, ...string[]], ...units: [string, ...string[]]) =>
  some({ ...range, model: oneOf(...models), measurement_unit: oneOf(...units), sampling_frequency: number });
const anySensor = some({
  ...range,
  model: text,
  measurement_unit: text,
  sampling_frequency: some({ min: number, max: number }),
});

const sensor = some({
  camera: some({
    instances: amount,
    model: oneOf("imx415", "imx219", "d455", "imx477", "picamera-v2"),
    camera_type: text,
    framerate: amount,
    supported_resolutions: z.array(oneOf("1024x768", "4056x3040")),
  }),
  temperature: knownSensor(["sdc30", "ds18b20"], "celsius", "fahrenheit").extend({ instances: amount.optional() }),
  accelerometer: knownSensor(["3038-smt"], "m/s^2"),
  barometer: knownSensor(["sb-100"], "pa"),
  air_quality: knownSensor(["mq-135"], "ug/m^3"),
  humidity: anySensor,
  sound: anySensor,
  co2: anySensor,
  instances: number,
  protocol: oneOf("MQTT", "RTSP"),
  endpoint: text,
});

const hardware = some({
  cpu: some({
    model: text,
    architecture: oneOf("amd64", "arm64"),
    cores: amount,
    frequency: z.array(number),
    performance_indicator: number,
  }),
  mcu: some({
    architecture: oneOf("arm-M4"),
    flash: text,
    cores: amount,
    frequency: number,
    performance_indicator: number,
  }),
  memory: amount,
  disk: text,
  gpu: some({ model: oneOf("k80", "k40"), memory: amount, instances: number, performance_indicator: number }),
  fpga: some({ model: oneOf("zcu102"), memory: amount, performance_indicator: number }),
});

// The misspellings `suported_frameworks` and `lower_or_qqual` are the format's own.
const accelerationCall = z.strictObject({
  call_name: oneOf("calc_optical_flow", "image_inference"),
  supported_platforms: z.array(
    some({
      name: oneOf("cpu", "gpu", "fpga", "tpu"),
      suported_frameworks: z.array(oneOf("pytorch", "tensorflow", "opencl")),
    }),
  ),
});

const link = oneOf("4g", "5g", "wifi", "bluetooth", "lora", "zigbee", "ethernet");

const network = some({
  basic_interface: some({
    name: link,
    range: number,
    interface_name: text,
    application_traffic_permission: z.boolean(),
  }),
  redirection_interface: z.array(
    some({
      range: number,
      interface_name: text,
      mode: oneOf("infrastructure", "adhoc"),
      hardware_address: text,
      pairing_info: some({ ip_address: text, network_ssid: text, net_key: text }),
    }).extend({ connection_type: link }),
  ),
});

const goal = (...units: [string, ...string[]]) =>
  some({
    value: number,
    measurement_unit: oneOf(...units),
    relation: oneOf("lower_or_qqual", "greater_or_equal", "equal", "lower_than", "greater_than"),
  });
const levels = some({ levels: z.array(number), measurement_unit: oneOf("wh") });

const power = some({
  target: some({
    consumption: goal("wh", "kwh", "Mwh"),
    cost: goal("wh", "kwh", "Mwh"),
    co2_emission: goal("kt/wh", "kt/kwh", "kt/Mwh"),
  }),
  max_consumption: some({ value: number, measurement_unit: oneOf("w", "kw", "Mw") }),
  grid: z.boolean(),
  renewable: z.array(some({ name: oneOf("solar_panel"), production: levels })),
  battery: some({ capacity: levels }),
});

const action = oneOf(
  "set_power_cap",
  "traffic_redirection",
  "acceleration",
  "cpu_frequency",
  "gpu_frequency",
  "change_container_cpu_set",
  "change_container_image",
  "*",
);

export const nodeDescription = some({
  name: text.describe("The node's name. It is filled in, and must match if given."),
  cluster_id: text.describe("The cluster's `clusterName`. It is filled in, and must match if given."),
  datacenter_id: text.describe("The data centre that the node stands in, if any."),
  labels: z.array(text).describe("Words by which applications choose nodes. They are not Kubernetes labels."),
  availability: oneOf("transient", "stable").describe("Whether the node may come and go, as one on a battery does."),
  mobile: z.boolean().describe("Whether the node moves."),
  location: z.array(number).describe("Longitude and latitude."),
  sensors: z.array(sensor).describe("The sensors that it offers to applications."),
  permitted_actions: z.array(action).describe("What the agents may do to it."),
  distributed_storage_service: some({ member: z.boolean(), available_space: number }).describe(
    "Its part in the storage service, in GB.",
  ),
  acceleration_api: z.array(accelerationCall).describe("The accelerated calls that it serves."),
  network_resources: network.describe("Its interfaces, for control and for redirected traffic."),
  power: power.describe("Its power sources, and its owner's targets."),
}).extend({
  continuum_layer: z.enum(CONTINUUM_LAYERS).describe("Where it stands between the cloud and the far edge."),
  environment: some({
    node_type: oneOf("virtualized", "native", "bare_metal"),
    os: oneOf("ubuntu", "kali", "zephyr"),
    container_runtime: z.array(oneOf("containerd", "docker", "emb_serve")),
  }).describe("What it runs."),
  hardware: hardware.describe("Its processors, and its `memory` and `disk` in GB."),
});

export type NodeDescription = z.output<typeof nodeDescription>;
