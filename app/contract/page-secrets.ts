/** The password, code and card fields of a frame. */

export interface SecretsApi {
  maskSecrets(on: boolean): void;
}

/** Called with the name of a password, code or card field, so that addresses can be cleared of its value. */
export const SECRET_FIELD_BINDING = 'perchSecretField';
