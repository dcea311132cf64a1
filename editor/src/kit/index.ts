// The kit: every control and surface that screens are made of. It knows nothing about Daybook's data.

export * from "./Button";
export * from "./Dialog";
export * from "./display";
export * from "./fields";
export * from "./Form";
export * from "./links";
export * from "./local-time";
export * from "./Menu";
export * from "./states";
export * from "./Table";
export * from "./Tabs";
export * from "./time";
export * from "./toast";
export * from "./Tooltip";
